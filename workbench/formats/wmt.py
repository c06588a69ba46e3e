"""The test sets and submissions of WMT: SGML until 2020, then XML, and JSONL since 2025."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from mtcore.base.errors import UserError
from workbench.formats.entries import UNNAMED, Batch, Entry, Languages, language_code, language_pair
from workbench.formats.files import InputFile, checked

if TYPE_CHECKING:
    from workbench.formats.markup import Element

_SGML_TAG = re.compile(r"<(srcset|refset|tstset|doc|seg)\b((?:[^<>\"]|\"[^\"]*\")*+)>", re.IGNORECASE)
_SGML_END = re.compile(r"</seg\s*>|<seg\s+id\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
_ENTITY = re.compile("|".join(_ENTITIES))


def read_sgml(file: InputFile) -> Batch:
    """It is not XML: `&` and `<` may stand bare in a segment."""
    entries: dict[tuple[str, str], Entry] = {}
    named = re.search(r"\.(?!src\.)([a-z]{2,3})\.sgml?$", file.name)  # `srclang` is mostly "any".
    for place, kind, keys, text in _sgml_segments(file):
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
    return Batch(_in_order(entries))


def _sgml_segments(file: InputFile) -> Iterator[tuple[str, str, dict[str, str], str]]:
    """The place of each segment, its kind of set, its attributes with those around it, and its text."""
    content, position, line = "\n".join(file.lines), 0, 1
    kind, of_set, of_document = "", dict[str, str](), dict[str, str]()
    while tag := _SGML_TAG.search(content, position):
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
            end = _SGML_END.search(content, position)
            if end is None or not end[0].startswith("</"):
                raise UserError(f"{file.at(line)}: this segment never ends; add its </seg>")
            text = content[position : end.start()]
            words = " ".join(part.strip(" \t") for part in text.split("\n")).strip(" ")
            yield file.at(line), kind, of_set | of_document | keys, _unescape(words)
            line, position = line + text.count("\n"), end.end()


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda match: _ENTITIES[match[0]], text)


def _in_order(entries: Mapping[tuple[str, str], Entry]) -> list[Entry]:
    """Documents as they come, and their segments by id."""
    documents = {name: index for index, name in enumerate(dict.fromkeys(name for name, _ in entries))}

    def position(key: tuple[str, str]) -> tuple[int, int]:
        return documents[key[0]], int(key[1]) if key[1].isdecimal() and len(key[1]) < 10 else 0

    return [entries[key] for key in sorted(entries, key=position)]


def read_xml(file: InputFile) -> Batch:
    from workbench.formats.markup import children, parse

    entries: list[Entry] = []
    for document in parse(file.content, str(file)).iter("{*}doc"):
        name, domain = document.get("id"), document.get("domain")
        sources = next(children(document, "src"), None)
        source_language = None if sources is None else language_code(sources.get("lang"))
        sides = list(children(document, "ref", "hyp"))
        codes = [language_code(side.get("lang") or side.get("language")) for side in sides]
        for target in dict.fromkeys(filter(None, codes)) or [None]:
            own: dict[tuple[str, str], Entry] = {}
            chosen = [side for side, code in zip(sides, codes, strict=True) if code in (target, None)]
            for side in chosen if sources is None else [sources, *chosen]:
                for segment in side.iter("{*}seg"):
                    place, text = file.at(segment.sourceline), "".join(segment.itertext())
                    key = "", segment.get("id", "")
                    if sources is not None and (key in own) == (side is sources):
                        fault = "twice in" if side is sources else "not in"
                        raise UserError(
                            f"{place}: segment '{key[1]}' is {fault} the source of '{name}'; mend its id"
                        )
                    entry = own.setdefault(
                        key, Entry(place, None, None, name, domain, (source_language, target))
                    )
                    if side is sources:
                        entry.source = text
                    else:
                        _add_translation(entry, side, text, place)
            entries += _in_order(own)
    return Batch(entries)


def _add_translation(entry: Entry, side: "Element", text: str, place: str) -> None:
    is_reference = str(side.tag).endswith("ref")
    texts, role = (entry.references, "translator") if is_reference else (entry.outputs, "system")
    if (name := side.get(role, UNNAMED)) in texts:
        raise UserError(f"{place}: the {role} '{name}' has this segment already; mend its id or its {role}")
    texts[name] = text


def read_jsonl(file: InputFile) -> Batch:
    from pydantic import BaseModel

    class Reference(BaseModel):
        ref: str | None = None

    class Document(BaseModel, coerce_numbers_to_str=True):
        doc_id: str
        src_text: str | None = None
        hypothesis: str | None = None
        refs: dict[str, Reference] | None = None
        domain: str | None = None
        src_lang: str | None = None
        tgt_lang: str | None = None

    entries: dict[tuple[str, Languages], Entry] = {}
    for place, keys in file.objects():
        with checked(place):
            line = Document.model_validate(keys)
        languages, domain = describe_document(line.doc_id)
        languages = language_code(line.src_lang) or languages[0], language_code(line.tgt_lang) or languages[1]
        entry = Entry(place, line.src_text, None, line.doc_id, line.domain or domain, languages)
        entry.references = {name: it.ref for name, it in (line.refs or {}).items() if it.ref is not None}
        if line.hypothesis is not None:
            entry.outputs[UNNAMED] = line.hypothesis
        if (first := entries.setdefault((line.doc_id, languages), entry)) is not entry:
            raise UserError(f"{place}: the document '{line.doc_id}' is also in {first.place}; keep one")
    return Batch(list(entries.values()), is_documents=True)


def describe_document(name: str) -> tuple[Languages, str | None]:
    """What names such as `cs-uk_UA_#_edu_#_edu02176` and `news.33941:en-de` tell: languages and domain."""
    parts = name.split("_#_")
    if len(parts) >= 3:
        return language_pair(parts[0]), parts[1]
    suffix = re.search(r":([a-z]{2,3}-[a-z]{2,3})$", name)
    return language_pair(suffix[1] if suffix else ""), None
