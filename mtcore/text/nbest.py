"""N-best lists as Moses writes them: `line ||| text ||| features ||| score`, with lines counted from 0."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mtcore.base.errors import UserError
from mtcore.text.escapes import joined
from mtcore.text.lines import iter_lines

FORM = "an n-best list has lines of `line ||| text ||| features ||| score`"
_LABEL = re.compile(r"(?<!\S)(\S*[^\s=:])[=:](?=\s|[-+.\d]+(?:[eE][-+]?\d+)?(?!\S))")
_TRACE = re.compile(r" ?\|\d+-\d+(?:,[^|]*)?\|")  # The source span of a phrase, as in `|0-2|`
_BEFORE_CLITIC = re.compile(r" (?=(?:'(?:s|t|re|ve|ll|d|m)|n't)\b)")


class Entry(NamedTuple):
    text: str
    features: dict[str, float]
    score: float

    @property
    def plain(self) -> str:
        """The text without the escapes and the cuts inside words that Moses's and BPE's tools leave."""
        return _BEFORE_CLITIC.sub("", joined(self.text))


def format_entry(number: int, text: str, features: Mapping[str, float], score: float) -> str:
    """Bars in the text are escaped as Moses does it, to keep the fields apart."""
    values = " ".join(f"{'_'.join(name.split())}= {value:.6g}" for name, value in features.items())
    return f"{number} ||| {text.replace('|', '&#124;')} ||| {values} ||| {score:.6g}"


def read_nbest(path: Path) -> dict[int, list[Entry]]:
    """The entries for each line that has any, in the file's order. Fields after the score are passed over."""
    lists: dict[int, list[Entry]] = {}
    for place, line in enumerate(iter_lines(path), 1):
        if line.strip():
            try:
                number, entry = _entry(line)
            except ValueError as error:
                raise UserError(f"{path}, line {place}: {error}; {FORM}") from None
            lists.setdefault(number, []).append(entry)
    return lists


def split_entry(line: str) -> tuple[int, str, list[str]]:
    """The number of its line, its text, and the further fields. Raises ValueError."""
    number, *fields = (field.strip() for field in line.split("|||"))
    if len(fields) < 2:
        raise ValueError(f"it has {len(fields) + 1} of 4 fields")
    if not number.isdecimal() or len(number) > 9:
        raise ValueError(f"'{number[:20]}' is not a line's number")
    return int(number), _TRACE.sub("", fields[0]), fields[1:]


def _entry(line: str) -> tuple[int, Entry]:
    segment, text, fields = split_entry(line)
    if len(fields) < 2:
        raise ValueError("it has no score")
    # `LM0= -3 -4`, `lm: -3 -4`, `lm=-3`, or numbers alone
    parts, features = ["feature", *_LABEL.split(fields[0])], {}
    for label, numbers in zip(parts[::2], map(str.split, parts[1::2]), strict=True):
        for place, number in enumerate(numbers, 1):
            features[f"{label}_{place}" if len(numbers) > 1 else label] = _number(number)
    return segment, Entry(text.replace("&#124;", "|"), features, _number(fields[1]))


def _number(text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise ValueError(f"'{text[:20]}' is not a finite number")
