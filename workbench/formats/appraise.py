"""Appraise's ESA export has no header and no texts. Its item ids are lines of the test set, from 0."""

import re

from mtcore.base.errors import UserError
from workbench.formats.entries import Batch
from workbench.formats.files import InputFile
from workbench.formats.grids import Grid, delimited
from workbench.formats.tables import read_rows
from workbench.validation import plural


def read(file: InputFile) -> Batch:
    header = ["judge", "system", "line_id", "lang", "ESA", "document", "errors"]
    rows, checks = [], 0
    first = next(filter(str.strip, file.lines), "")
    for place, cells in delimited(file, max(",;\t", key=first.partition("[")[0].count), 12):
        if not any(cells):
            continue
        if len(cells) < 12 or any(cells[12:]):
            raise UserError(
                f"{place}: {plural(len(cells), 'cell')}, where Appraise writes 12; export it again"
            )
        judge, system, item, kind, source, target, score, document, is_document, errors = cells[:10]
        if kind != "TGT" or re.search("#bad|#dup|#incomplete|-tutorial", document):
            checks += 1
        elif is_document != "True":
            rows.append((place, [judge, system, item, f"{source}-{target}", score, document, errors or "[]"]))
    batch = read_rows(file, [Grid(header, rows)])
    if checks:
        batch.notes.append(f"left out {plural(checks, 'row')} that train or test the raters")
    return batch
