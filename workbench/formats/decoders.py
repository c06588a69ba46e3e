"""What decoders print: Moses n-best lists and fairseq logs. Both count segments from 0."""

import html
import math
import re

from mtcore.base.errors import UserError
from workbench.formats.entries import UNNAMED, Batch, Entry
from workbench.formats.files import InputFile
from workbench.validation import plural

NBEST_LINE = re.compile(r"\s*(\d{1,9})\s*\|\|\|(.*?)\|\|\|(.*)")
FAIRSEQ_LINE = re.compile(r"([STHD])-(\d{1,9})(?:\t(.*))?")
_MODEL_SCORE = "model score"
_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos|#124|#91|#93);")


def read_nbest(file: InputFile) -> Batch:
    entries: dict[int, Entry] = {}
    others = 0
    for number, line in enumerate(file.lines, 1):
        if not line.strip():
            continue
        match = NBEST_LINE.fullmatch(line)
        if match is None:
            raise UserError(f"{file.at(number)}: not 'id ||| text ||| features ||| score'; mend or remove it")
        if (segment := int(match[1]) + 1) in entries:
            others += 1
            continue
        entry = entries[segment] = Entry(file.at(number), number=segment)
        without_trace = re.sub(r"\s*\|\d+-\d+\|", "", match[2])
        _add_output(entry, without_trace, [*match[3].split("|||"), ""][1])
    notes = [f"took the best entry of each list, and left out {plural(others, 'other')}"] if others else []
    return Batch([entries[segment] for segment in sorted(entries)], notes)


def read_fairseq(file: InputFile) -> Batch:
    """`D-` is the detokenised form of `H-`. Of several hypotheses, the first is the best."""
    found: dict[int, dict[str, tuple[str, str]]] = {}
    for number, line in enumerate(file.lines, 1):
        if match := FAIRSEQ_LINE.fullmatch(line):
            kind, text = match[1], match[3] or ""
            first, place = found.setdefault(int(match[2]) + 1, {}).setdefault(kind, (text, file.at(number)))
            if kind == "S" and first != text:
                raise UserError(
                    f"{file.at(number)}: this id has another source in {place}; import one run a file"
                )
    entries = []
    for segment, lines in sorted(found.items()):
        entry = Entry(next(iter(lines.values()))[1], number=segment)
        if "S" in lines:
            entry.source = _plain(lines["S"][0])
        if "T" in lines:
            entry.references[""] = _plain(lines["T"][0]).replace("<<unk>>", "<unk>")
        if hypothesis := lines.get("D") or lines.get("H"):
            score, _, text = hypothesis[0].partition("\t")
            _add_output(entry, text, score)
        entries.append(entry)
    return Batch(entries, is_tokenised=True)


def _add_output(entry: Entry, text: str, score: str) -> None:
    entry.outputs[UNNAMED] = _plain(text)
    try:
        value = float(score)
    except ValueError:
        return
    if math.isfinite(value):
        entry.scores[UNNAMED, _MODEL_SCORE] = value


def _plain(text: str) -> str:
    """Join subwords, and undo the escapes of the Moses tokeniser."""
    if text.lstrip().startswith("▁"):
        text = text.replace(" ", "").replace("▁", " ")
    text = re.sub(r"@@( |$)", "", text.strip(" ")).replace(" @-@ ", "-")
    return _ESCAPE.sub(lambda match: html.unescape(match[0]), text)
