"""The cells of CSV and TSV."""

import csv
import re
from collections.abc import Iterator, Sequence

from mtcore.base.errors import UserError

_FIELD = r'(?:"(?:[^"]|"")*+"|[^"\t\n]*+)'
_QUOTED_TSV = re.compile(rf"{_FIELD}(?:[\t\n]{_FIELD})*+")
_ANY_LENGTH = 2**31 - 1


def split_cells(
    lines: Sequence[str], name: str, separator: str, width: int, start: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """The rows from `lines[start]` on, each with the number of its first line. `width` is the header's."""
    lines = lines[start:]
    if separator == "\t" and not _is_quoted(lines, width):
        yield from ((number, line.split("\t")) for number, line in enumerate(lines, start + 1))
        return
    csv.field_size_limit(_ANY_LENGTH)
    spaced = separator != "\t" and any(f"{separator} " in line for line in lines[:1])
    reader = csv.reader(
        (f"{it}\n" for it in lines), delimiter=separator, strict=True, skipinitialspace=spaced
    )
    number = start + 1
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        fault = 'a quoted cell does not end where it should; write a quote inside it as ""'
        if "new-line" in str(error):
            fault = "a cell has a carriage return; remove it, or put the cell in quotes"
        raise UserError(f"{name}, line {number}: {fault}") from None


def _is_quoted(lines: Sequence[str], width: int) -> bool:
    """Spreadsheets quote TSV as they do CSV. In the TSV of MT research, a quote is just a character."""
    if not any('"' in line for line in lines) or not _QUOTED_TSV.fullmatch(text := "\n".join(lines)):
        return False
    is_ragged = any(line.count("\t") + 1 != width for line in lines[1:] if line.strip())
    return '"' in lines[0] or '""' in text or is_ragged
