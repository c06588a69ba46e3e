"""A document as one HTML page that loads nothing. Its charts are SVG, and its counts open their examples."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from workbench.analysis.examples import Example, Hit
from workbench.report import charts, maps
from workbench.report.document import Cell, Document, Dot, Gallery, Table

_FOLDER = Path(__file__).with_name("page")
_MOST_HITS = 100_000
_HITS_OF_A_LARGE_STUDY = 20_000
_FEWEST_FOR_A_COUNT = 5


class _Library:
    """The examples of a page, each stored once. A large study keeps as many for each count as fit."""

    def __init__(self) -> None:
        self._lists: list[Sequence[Hit]] = []
        self._whole: set[int] = set()

    def of_cell(self, cell: Cell | Dot) -> int | None:
        if cell.examples is None:
            return None
        self._lists.append(cell.examples())
        return len(self._lists) - 1

    def of_gallery(self, gallery: Gallery) -> int:
        self._whole.add(len(self._lists))
        self._lists.append(gallery.hits)
        return len(self._lists) - 1

    def as_json(self) -> Markup:
        limit, lists = self._limit(), []
        examples: list[Example] = []
        numbers: dict[int, int] = {}
        for at, hits in enumerate(self._lists):
            kept = []
            for example, focus in hits[: None if at in self._whole else limit]:
                if id(example) not in numbers:
                    numbers[id(example)] = len(examples)
                    examples.append(example)
                kept.append((numbers[id(example)], *focus))
            lists.append((len(hits), kept))
        text = msgspec.json.encode({"examples": examples, "lists": lists}).decode()
        return Markup(text.replace("<", r"\u003c"))

    def _limit(self) -> int | None:
        sizes, room = sorted(map(len, self._lists)), _HITS_OF_A_LARGE_STUDY
        if sum(sizes) <= _MOST_HITS:
            return None
        for at, size in enumerate(sizes):
            if size * (len(sizes) - at) > room:
                return max(_FEWEST_FOR_A_COUNT, room // (len(sizes) - at))
            room -= size
        return None


def render(document: Document) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script, style = ((_FOLDER / name).read_text("utf-8") for name in ("page.js", "page.css"))
    values: dict[str, Any] = {
        "document": document,
        "library": _Library(),
        "charts": charts,
        "maps": maps,
        "is_table": lambda block: isinstance(block, Table),
        "style": Markup(style),
        "script": Markup(script),
        "script_digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return environment.get_template("page.html").render(values).encode()
