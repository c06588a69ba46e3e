"""Rows with named columns: plain tables of texts, post-edits and scores, and ratings such as MQM TSV."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from statistics import mean

from mtcore.base.errors import UserError
from mtcore.text.unpacking import check_count
from workbench.formats import spans
from workbench.formats.columns import Columns, fold
from workbench.formats.entries import UNNAMED, Batch, Entry, Languages, Mark, Rating, language_pair
from workbench.formats.files import MAX_VALUES, InputFile, checked
from workbench.formats.grids import HEADER_WITHIN, Grid, read_grids
from workbench.formats.scores import NUMBER, parse_score
from workbench.formats.wmt import describe_document
from workbench.validation import check_length, plural

NULL = "\0"
"""The cell of a JSON null. It means that there is no such text, which differs from an empty one."""
_ALIKE = 80  # Per cent of their characters that two copies of one rated text share.
_Cells = dict[str, str]
"""A row's cells by their meaning."""


def find_grids(file: InputFile) -> list[Grid]:
    return read_grids(file, lambda cells: Columns(cells, file.options).is_header)


def read(file: InputFile) -> Batch:
    grids = find_grids(file)
    if not grids:
        raise UserError(
            f"{file}: none of its first {HEADER_WITHIN} rows names the columns; head them source, mt, "
            "reference or post_edit, or say which is which, as in --column source=German"
        )
    return read_rows(file, grids)


def read_rows(file: InputFile, grids: Sequence[Grid]) -> Batch:
    reader = _Reader(file)
    for grid in grids:
        reader.read(grid)
    return reader.finish()


class _Reader:
    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._entries: dict[object, Entry] = {}
        self._ids: dict[object, str] = {}
        self._repeats: Counter[object] = Counter()
        self._ratings: dict[object, Rating] = {}
        self._scores: defaultdict[tuple[object, str, str], dict[str, float]] = defaultdict(dict)
        self._notes: list[str] = []
        self._checks = self._drifted = self._textless = 0
        self._from_zero = False

    def read(self, grid: Grid) -> None:
        columns, rows = Columns(grid.header, self._file.options), []
        columns.check(str(self._file), self._file.options.columns)
        for row in grid.rows:
            rows.append(row)
            check_count(self._file, len(rows) * len(grid.header), MAX_VALUES, "cells")
        self._from_zero |= columns.counts_from_zero()
        systems = self._system_columns(columns, [cells for _, cells in rows])
        width = len(grid.header)
        last_needed = max(columns.named.get(meaning, 0) for meaning in ("source", "mt", "category"))
        for place, cells in rows:
            if len(cells) <= last_needed or any(cell.strip() for cell in cells[width:]):
                raise UserError(
                    f"{place}: {plural(len(cells), 'cell')} under {width} headings; check its separators"
                )
            cells = [*cells, *[""] * (width - len(cells))]
            named = {meaning: cells[at] for meaning, at in columns.named.items() if cells[at] != NULL}
            outputs = {grid.header[at]: cells[at] for at in systems if cells[at] != NULL}
            cells = ["" if cell == NULL else cell for cell in cells]
            if fold(named.get("severity", "")) == "hotwtest":
                self._checks += 1
                continue
            texts = [named.get("source", "?"), named.get("mt", ""), *outputs.values()]
            if not "".join(texts).strip() and not named.get("segment", "").strip().isdecimal():
                self._textless += 1
                continue
            with checked(place):
                key, entry = self._entry(place, named)
                for index in columns.references:
                    if cells[index]:
                        self._agree(entry.references, grid.header[index], cells[index], "reference")
                for system, text in outputs.items():
                    self._agree(entry.outputs, system, text, "output")
                self._take_output(key, entry, named)
            for index in columns.metrics:
                if (score := parse_score(cells[index], place)) is not None:
                    self._take_score(key, named, self._metric(columns, index), score)

    def _system_columns(self, columns: Columns, rows: list[Sequence[str]]) -> list[int]:
        """Where no column is the translation, each further column of text is a system's."""

        def is_text(index: int) -> bool:
            """A column of numbers may have an `n/a` or a `#DIV/0!` among them."""
            cells = [it for row in rows if index < len(row) and (it := row[index].strip()) not in ("", NULL)]
            return bool(cells) and 2 * sum(bool(re.fullmatch(NUMBER, it)) for it in cells) <= len(cells)

        is_wide = "source" in columns.named and not {"mt", "system"} & columns.named.keys()
        systems = list(filter(is_text, columns.others)) if is_wide else []
        if ignored := [columns.header[index] for index in columns.others if index not in systems]:
            self._notes.append(f"left out the columns {', '.join(ignored)}")
        return systems

    def _metric(self, columns: Columns, index: int) -> str:
        heading, asked = columns.header[index], self._file.options.metric
        return asked if asked and columns.metrics == [index] else heading

    def _entry(self, place: str, cells: _Cells) -> tuple[object, Entry]:
        source = (
            spans.unmarked(cells["source"])
            if "category" in cells and "source" in cells
            else cells.get("source")
        )
        document, identifier = cells.get("document", "").strip(), cells.get("segment", "").strip()
        languages, domain = describe_document(document)
        languages = language_pair(cells["lang"].strip()) if cells.get("lang") else languages
        key = self._key(cells, (languages, document), identifier, source)
        if key not in self._entries:
            domain = cells.get("domain", "").strip() or domain
            self._entries[key] = Entry(place, source, None, document or None, domain, languages)
            self._ids[key] = identifier.removesuffix(".0")
        entry = self._entries[key]
        if source is not None and entry.source is not None:
            entry.source = self._one_of(entry.source, source, "source", cells)
        return key, entry

    def _key(
        self, cells: _Cells, where: tuple[Languages, str], identifier: str, source: str | None
    ) -> object:
        if identifier:
            return where, identifier
        if _is_rating(cells) and source is not None:
            # An output has many rows here, so only another output tells of a repeated sentence.
            system, mt = cells.get("system", UNNAMED).strip(), spans.unmarked(cells.get("mt", ""))
            for key in ((where, source, index) for index in count()):
                entry = self._entries.get(key)
                if entry is None or spans.unmarked(entry.outputs.get(system, mt)).split() == mt.split():
                    return key
        # The same sentence may come twice in a text, each time with a row for each system.
        self._repeats[slot := (where, source, cells.get("system"), cells.get("judge"))] += 1
        return where, source, self._repeats[slot]

    def _take_output(self, key: object, entry: Entry, cells: _Cells) -> None:
        system, judge = cells.get("system", UNNAMED).strip(), cells.get("judge", "").strip() or None
        mt = spans.unmarked(cells["mt"]) if "category" in cells and "mt" in cells else cells.get("mt")
        if mt is not None:
            old = entry.outputs.get(system, mt)
            entry.outputs[system] = self._one_of(old, mt, "output", cells)
        post_edit, note = cells.get("post_edit") or None, cells.get("note", "").strip() or None
        if "category" in cells:  # A row is one error.
            if (key, system, judge) not in self._ratings:
                entry.ratings.append(Rating(system, judge, [], post_edit))
                self._ratings[key, system, judge] = entry.ratings[-1]
            rating = self._ratings[key, system, judge]
            if error := spans.error_of_row(cells):
                source = spans.unmarked(cells["source"]) if "source" in cells else None
                rating.marks = [*(rating.marks or ()), Mark(error, source, mt)]
            else:
                rating.note = note or rating.note
        elif cells.get("errors", "").strip():
            with checked("its list of errors"):
                errors = spans.listed_errors(cells["errors"])
            marks = [Mark(error, cells.get("source"), mt) for error in errors]
            entry.ratings.append(Rating(system, judge, marks, post_edit, note))
        elif post_edit is not None:
            entry.ratings.append(Rating(system, judge, None, post_edit, note))

    def _agree(self, texts: dict[str, str], name: str, text: str, what: str) -> None:
        texts[name] = self._one_of(texts.get(name, text), text, what, {})

    def _one_of(self, old: str, new: str, what: str, cells: _Cells) -> str:
        """In published ratings a text drifts between its rows: by spaces, quotes, or a slip of the rater."""
        if old == new or (_is_rating(cells) and old.split() == new.split()):
            return min(old, new, key=len)
        from rapidfuzz.fuzz import ratio

        check_length(f"the {what}", old, new)
        if not (_is_rating(cells) and cells.get("segment") and ratio(old, new) >= _ALIKE):
            raise UserError(
                f"an earlier row has another {what} for this segment; give each its own id or system"
            )
        self._drifted += 1
        return old

    def _take_score(self, key: object, cells: _Cells, metric: str, score: float) -> None:
        system, judge = cells.get("system", UNNAMED).strip(), cells.get("judge", "").strip()
        self._scores[key, system, metric][judge] = score
        if cells.get("errors", "").strip() and "category" not in cells:
            rating = self._entries[key].ratings[-1]
            rating.extra = {**rating.extra, metric: score}

    def finish(self) -> Batch:
        for (key, system, metric), by_judge in self._scores.items():
            self._entries[key].scores[system, metric] = mean(by_judge.values())
        if self._checks:
            self._notes.append(f"left out {plural(self._checks, 'row')} that test the raters' attention")
        if self._textless:
            self._notes.append(f"left out {plural(self._textless, 'row')} with no text")
        if self._drifted:
            self._notes.append(
                f"the text differs a little in {plural(self._drifted, 'row')}; kept its first form"
            )
        entries, ids = list(self._entries.values()), list(self._ids.values())
        if all(it.isdecimal() and len(it) < 10 for it in ids):
            shift = self._from_zero or 0 in map(int, ids)
            for entry, identifier in zip(entries, ids, strict=True):
                entry.number = int(identifier) + shift
        elif any(ids) and entries[0].source is None:
            raise UserError(f"{self._file}: its ids are no segment numbers; add a source column to match by")
        return Batch(entries, list(dict.fromkeys(self._notes)))


def _is_rating(cells: _Cells) -> bool:
    return "category" in cells or "errors" in cells
