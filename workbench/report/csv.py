"""A document as one figure a row, ready for a pivot table or a data frame."""

from collections.abc import Iterator

from workbench.formats import spreadsheet
from workbench.report.document import NOTHING, Document


def render(document: Document) -> bytes:
    return spreadsheet.to_csv(_rows(document))


def _rows(document: Document) -> Iterator[tuple[spreadsheet.Cell, ...]]:
    yield "section", "table", "row", "column", "value", "low", "high"
    yield document.title, "", "", "", document.subtitle, None, None
    for section in document.sections:
        yield from ((section.title, "", "", "", note, None, None) for note in section.notes)
        for table in section.tables():
            labels = min(table.labels, len(table.header) - 1)
            for row in table.rows:
                label = " / ".join(cell.text for cell in row[:labels])
                for column, cell in zip(table.header[labels:], row[labels:], strict=True):
                    if cell.text and cell != NOTHING:
                        yield (
                            section.title,
                            table.title,
                            label,
                            column,
                            *(cell.number or (cell.text, None, None)),
                        )
