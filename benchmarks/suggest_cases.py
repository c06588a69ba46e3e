"""How many short cases get exactly the right categories.

python benchmarks/suggest_cases.py tests/workbench/cases/*.txt [CASES.jsonl] [--misses]
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from workbench.edits.errors import excerpt
from workbench.edits.suggest import Suggester
from workbench.taxonomy import load_taxonomy

_CORRECTION = re.compile(r"\[([^\]]*?) ?→ ?([^\]]*)\]")


class Case(NamedTuple):
    languages: str
    source: str
    mt: str
    post_edit: str
    categories: list[str]


def read_cases(path: Path) -> Iterator[Case]:
    names = {category.key: category.name for category in load_taxonomy().categories}
    languages = "de-en"
    for line in read_lines(path):
        if line.startswith("{"):
            yield Case(languages, **json.loads(line))
        elif line.startswith("@"):
            languages = line.split()[1]
        elif line and not line.startswith("#"):
            source, text, keys = (cell.strip() for cell in line.split("|"))
            mt, post_edit = (_tidy(_CORRECTION.sub(side, text)) for side in (r"\1", r"\2"))
            yield Case(languages, source, mt, post_edit, [names[key] for key in keys.split()])


def _tidy(text: str) -> str:
    return re.sub(r" +(?=[ .,?]|$)|^ +", "", text)


@cache
def suggester(languages: str) -> Suggester:
    return Suggester(LanguagePair.parse(languages), load_taxonomy())


def miss(case: Case) -> str | None:
    """What was suggested, if it is not what the case expects."""
    errors = suggester(case.languages).suggest(case.source, case.mt, case.post_edit)
    if Counter(error.category for error in errors) == Counter(case.categories):
        return None
    found = (
        f"[{excerpt(case.mt, it.mt_spans)} → {excerpt(case.post_edit, it.post_edit_spans)}] {it.category}"
        for it in errors
    )
    return f"{case.mt} | {case.post_edit}\n    expected {case.categories}\n    got {'; '.join(found)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="show each case that fails")
    arguments = parser.parse_args()
    for path in arguments.files:
        total, right = Counter[str](), Counter[str]()
        for case in read_cases(path):
            missed = miss(case)
            total[case.languages] += 1
            right[case.languages] += not missed
            if missed and arguments.misses:
                print(missed)
        parts = ", ".join(f"{languages} {right[languages]}/{count}" for languages, count in total.items())
        print(f"{path.name}: {right.total()}/{total.total()} = {right.total() / total.total():.1%} ({parts})")


if __name__ == "__main__":
    main()
