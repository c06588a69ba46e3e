"""WMT's relative rankings, as pairwise preferences."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from mtcore.base.errors import UserError
from mtcore.text.unpacking import check_count
from workbench.formats.columns import fold
from workbench.formats.entries import Batch, Entry, Languages, language_code, language_pair
from workbench.formats.files import InputFile, checked
from workbench.formats.grids import read_grids
from workbench.records import Outcome, Preference

_MAX_IDENTICAL = 100  # Each two of them make a pair.
_NEEDED = {"srcindex", "judgeid", "system1id", "system1rank", "system2id", "system2rank"}


def is_header(cells: Sequence[str]) -> bool:
    return set(map(fold, cells)) >= _NEEDED


def read(file: InputFile) -> Batch:
    entries: dict[tuple[int, Languages], Entry] = {}
    seen: Counter[object] = Counter()
    for grid in read_grids(file, is_header):
        header = list(map(fold, grid.header))
        for place, cells in grid.rows:
            row = {name: cell.strip() for name, cell in zip(header, cells, strict=False)}
            with checked(place):
                segment, ranked = _integer(row, "srcindex"), list(_ranked(row))
            languages = _languages(row)
            entry = entries.setdefault(
                (segment, languages), Entry(place, number=segment, languages=languages)
            )
            judge, ranking = row.get("judgeid", ""), row.get("rankingid", "").removesuffix(".0") or None
            for first, second, outcome, is_implied in _pairs(ranked):
                seen[key := (segment, judge, first, second, outcome, ranking)] += 1
                # Each row of a ranking repeats which outputs were identical.
                if not (is_implied and ranking and seen[key] > 1):
                    # An id made from the content makes a second import, in any copy, the same.
                    identifier = hashlib.blake2b(
                        f"{key[:4]}{outcome}{ranking}/{seen[key]}".encode(), digest_size=16
                    )
                    entry.preferences.append(Preference(*key, id=identifier.hexdigest()))
    return Batch(list(entries.values()))


def _ranked(row: Mapping[str, str]) -> Iterator[tuple[list[str], int]]:
    """`A+B` names systems with identical output. A rank of -1 means that the judge skipped."""
    for slot in range(1, 6):
        if (names := row.get(f"system{slot}id")) and (rank := _integer(row, f"system{slot}rank")) > 0:
            check_count(f"system{slot}Id", names.count("+") + 1, _MAX_IDENTICAL, "systems")
            yield sorted(names.split("+")), rank
        elif not names and slot <= 2:
            raise UserError(f"system{slot}Id is empty; name the system")


def _pairs(ranked: Sequence[tuple[list[str], int]]) -> Iterator[tuple[str, str, Outcome, bool]]:
    for (ours, rank), (theirs, other) in combinations(ranked, 2):
        outcome = Outcome.BETTER if rank < other else Outcome.WORSE if rank > other else Outcome.TIE
        yield from ((first, second, outcome, False) for first, second in product(ours, theirs))
    for identical, _ in ranked:
        yield from ((first, second, Outcome.TIE, True) for first, second in combinations(identical, 2))


def _integer(row: Mapping[str, str], name: str) -> int:
    if not re.fullmatch(r"-?\d{1,9}(\.0)?", cell := row.get(name, "")):
        raise UserError(f"'{cell[:40]}' under {name} is no whole number; mend the row")
    return int(cell.removesuffix(".0"))


def _languages(row: Mapping[str, str]) -> Languages:
    """Older files spell the languages out, but have their codes in the systems' names."""
    stated = language_code(row.get("srclang")), language_code(row.get("trglang"))
    named = None if all(stated) else re.search(r"\.([a-z]{2}-[a-z]{2})(\.|$)", row["system1id"])
    return language_pair(named[1]) if named else stated
