"""A document's data as JSON."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from workbench.report.document import Document


def render(document: Document) -> bytes:
    return json.dumps(plain(document.data), ensure_ascii=False, indent=2, allow_nan=False).encode() + b"\n"


def plain(value: Any) -> Any:
    """Dictionaries, lists and scalars alone."""
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value) if field.repr}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return list(map(plain, value))
