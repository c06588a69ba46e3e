"""Per-segment scores, as metrics print them."""

import math
import re
from pathlib import Path

from mtcore.base.errors import UserError
from workbench.formats.entries import UNNAMED, Batch, Entry
from workbench.formats.files import InputFile

NUMBER = r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
COMET_LINE = re.compile(rf"(?:(.*)\t)?Segment (\d{{1,9}})\tscore: ({NUMBER})\s*")
_ABSENT = {"", "none", "nan", "null", "na", "n/a", "-"}


def parse_score(text: str, place: str) -> float | None:
    """A number, also with a decimal comma. None where the file says that there is none."""
    text = text.strip()
    if text.lower() in _ABSENT:
        return None
    if re.fullmatch(NUMBER, text) and math.isfinite(value := float(text.replace(",", ".").replace("−", "-"))):
        return value
    raise UserError(f"{place}: '{text[:40]}' is no score; give a number, or leave it empty")


def read(file: InputFile) -> Batch:
    """The output of `comet-score`, or a score a line, perhaps after a system's name and a tab."""
    if any(map(COMET_LINE.fullmatch, file.lines)):
        return _read_comet(file)
    if file.options.metric is None:
        raise UserError(f"{file}: it holds scores; name their metric, as in --metric COMET")
    entries: list[Entry] = []
    counts: dict[str, int] = {}
    for number, line in enumerate(file.lines, 1):
        system, text = _system_and_score(line)
        index = counts[system] = counts.get(system, -1) + 1
        if index == len(entries):
            entries.append(Entry(file.at(number)))
        if (score := parse_score(text, file.at(number))) is not None:
            entries[index].scores[system, file.options.metric] = score
    if len({count for system, count in counts.items() if system != UNNAMED}) > 1:
        raise UserError(
            f"{file}: its systems have different numbers of lines; each needs one for each segment"
        )
    return Batch(entries)


def _system_and_score(line: str) -> tuple[str, str]:
    """A tab at the end follows a score, as a spreadsheet may leave it, or a system that has none."""
    system, _, text = (part.strip(' "') for part in line.rstrip().rpartition("\t"))
    is_score = text.lower() in _ABSENT or re.fullmatch(NUMBER, text)
    return (text, "") if line.endswith("\t") and not (system or is_score) else (system, text)


def _read_comet(file: InputFile) -> Batch:
    entries: dict[int, Entry] = {}
    for number, line in enumerate(file.lines, 1):
        if match := COMET_LINE.fullmatch(line):
            entry = entries.setdefault(int(match[2]), Entry(file.at(number)))
            system = InputFile(Path(match[1])).default_system if match[1] else UNNAMED
            entry.scores[system, file.options.metric or "COMET"] = parse_score(match[3], entry.place) or 0.0
    return Batch([entries[index] for index in sorted(entries)])
