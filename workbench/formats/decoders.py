"""What decoders print: Moses n-best lists and fairseq logs. Both count segments from 0."""

import math
import re

from mtcore.base.errors import UserError
from mtcore.text import nbest
from mtcore.text.escapes import joined
from workbench.formats.entries import UNNAMED, Batch, Entry
from workbench.formats.files import InputFile
from workbench.validation import plural

_FAIRSEQ_LINE = re.compile(r"([STHD])-(\d{1,9})(?:\t(.*))?")
_MODEL_SCORE = "model score"


def read_nbest(file: InputFile) -> Batch:
    entries: dict[int, Entry] = {}
    others = 0
    for number, line in enumerate(file.lines, 1):
        if not line.strip():
            continue
        try:
            index, text, fields = nbest.split_entry(line)
        except ValueError as error:
            raise UserError(f"{file.at(number)}: {error}; {nbest.FORM}") from None
        if index in entries:
            others += 1
            continue
        entries[index] = Entry(file.at(number), number=index + 1)
        _add_output(entries[index], text, [*fields, ""][1])
    notes = [f"took the best entry of each list, and left out {plural(others, 'other')}"] if others else []
    return Batch([entries[index] for index in sorted(entries)], notes)


def read_fairseq(file: InputFile) -> Batch:
    """`D-` is the detokenised form of `H-`. Of several hypotheses, the first is the best."""
    found: dict[int, dict[str, tuple[str, str]]] = {}
    for number, line in enumerate(file.lines, 1):
        if match := _FAIRSEQ_LINE.fullmatch(line):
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
            entry.source = joined(lines["S"][0])
        if "T" in lines:
            entry.references[""] = joined(lines["T"][0]).replace("<<unk>>", "<unk>")
        if hypothesis := lines.get("D") or lines.get("H"):
            score, _, text = hypothesis[0].partition("\t")
            _add_output(entry, text, score)
        entries.append(entry)
    return Batch(entries, is_tokenised=True)


def _add_output(entry: Entry, text: str, score: str) -> None:
    entry.outputs[UNNAMED] = joined(text)
    try:
        value = float(score)
    except ValueError:
        return
    if math.isfinite(value):
        entry.scores[UNNAMED, _MODEL_SCORE] = value
