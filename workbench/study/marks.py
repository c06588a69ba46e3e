"""An error as a study stores it."""

from collections.abc import Mapping
from typing import Any

import msgspec

from workbench.records import Spans


class Mark(msgspec.Struct, gc=False, omit_defaults=True):
    category: str = ""
    """The category's id, or empty while it has none."""
    mt: Spans = ()
    post_edit: Spans = ()
    source: Spans = ()
    severity: str | None = None
    note: str | None = None
    extra: Mapping[str, Any] | None = None


decode_marks = msgspec.json.Decoder(tuple[Mark, ...]).decode
encode_marks = msgspec.json.Encoder().encode
