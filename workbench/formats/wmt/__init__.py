"""The test sets and submissions of WMT: SGML until 2020, then XML, and JSONL since 2025."""

import re
from collections.abc import Mapping

from workbench.formats.entries import Entry, Languages, language_pair


def in_order(entries: Mapping[tuple[str, str], Entry]) -> list[Entry]:
    """Documents as they come, and their segments by id."""
    documents = {name: index for index, name in enumerate(dict.fromkeys(name for name, _ in entries))}

    def position(key: tuple[str, str]) -> tuple[int, int]:
        return documents[key[0]], int(key[1]) if key[1].isdecimal() and len(key[1]) < 10 else 0

    return [entries[key] for key in sorted(entries, key=position)]


def describe_document(name: str) -> tuple[Languages, str | None]:
    """What names such as `cs-uk_UA_#_edu_#_edu02176` and `news.33941:en-de` tell: languages and domain."""
    parts = name.split("_#_")
    if len(parts) >= 3:
        return language_pair(parts[0]), parts[1]
    suffix = re.search(r":([a-z]{2,3}-[a-z]{2,3})$", name)
    return language_pair(suffix[1] if suffix else ""), None
