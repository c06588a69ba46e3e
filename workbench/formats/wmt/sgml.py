"""WMT's SGML. It is not XML: `&` and `<` may stand bare in a segment."""

import re
from collections.abc import Iterator

from mtcore.base.errors import UserError
from workbench.formats.entries import UNNAMED, Batch, Entry, language_code
from workbench.formats.files import InputFile
from workbench.formats.wmt import in_order

_TAG = re.compile(r"<(srcset|refset|tstset|doc|seg)\b((?:[^<>\"]|\"[^\"]*\")*+)>", re.IGNORECASE)
_END = re.compile(r"</seg\s*>|<seg\s+id\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
_ENTITY = re.compile("|".join(_ENTITIES))


def read(file: InputFile) -> Batch:
    entries: dict[tuple[str, str], Entry] = {}
    named = re.search(r"\.(?!src\.)([a-z]{2,3})\.sgml?$", file.name)  # `srclang` is mostly "any".
    for place, kind, keys, text in _segments(file):
        source = language_code(keys.get("srclang")) or (named[1] if named and kind == "srcset" else None)
        languages = (source, language_code(keys.get("trglang")))
        document = keys.get("docid", "")
        entry = entries.setdefault(
            (document, keys.get("id", place)),
            Entry(place, None, None, document or None, keys.get("genre") or None, languages),
        )
        texts = entry.references if kind == "refset" else entry.outputs
        name = keys.get("refid") or keys.get("sysid", UNNAMED)
        if entry.source is not None if kind == "srcset" else name in texts:
            raise UserError(
                f"{place}: the document '{document}' has a segment of this id already; renumber it"
            )
        if kind == "srcset":
            entry.source = text
        else:
            texts[name] = text
    return Batch(in_order(entries))


def _segments(file: InputFile) -> Iterator[tuple[str, str, dict[str, str], str]]:
    """The place of each segment, its kind of set, its attributes with those around it, and its text."""
    content, position, line = "\n".join(file.lines), 0, 1
    kind, of_set, of_document = "", dict[str, str](), dict[str, str]()
    while tag := _TAG.search(content, position):
        line += content.count("\n", position, tag.end())
        position = tag.end()
        keys = {key.lower(): _unescape("".join(value)) for key, *value in _ATTRIBUTE.findall(tag[2])}
        if tag[1].lower() == "doc":
            of_document = keys
        elif tag[1].lower() != "seg":
            kind, of_set = tag[1].lower(), keys
        elif tag[2].endswith("/"):
            yield file.at(line), kind, of_set | of_document | keys, ""
        else:
            end = _END.search(content, position)
            if end is None or not end[0].startswith("</"):
                raise UserError(f"{file.at(line)}: this segment never ends; add its </seg>")
            text = content[position : end.start()]
            words = " ".join(part.strip(" \t") for part in text.split("\n")).strip(" ")
            yield file.at(line), kind, of_set | of_document | keys, _unescape(words)
            line, position = line + text.count("\n"), end.end()


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda match: _ENTITIES[match[0]], text)
