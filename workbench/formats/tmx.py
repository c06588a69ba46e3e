"""TMX translation memories."""

import re
from collections.abc import Iterable
from importlib.metadata import version

from lxml import etree

from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair, base_language
from workbench.formats.entries import Batch, Entry, language_code, language_tag
from workbench.formats.files import InputFile
from workbench.formats.inline import Tags, append_text
from workbench.formats.markup import XML_LANG, Element, child, children, parse
from workbench.records import PLACEHOLDER, Segment
from workbench.validation import plural, same_language

_Variants = dict[str, Element]


def read(file: InputFile) -> Batch:
    """A memory holds people's translations, so they are read as references."""
    root = parse(file.content, str(file))
    units = [unit for body in children(root, "body") for unit in children(body, "tu")]
    variants = list(map(_variants, units))
    if not any(variants):
        return Batch([])
    languages = _languages(file, root, units, variants)
    batch = Batch([])
    for unit, texts in zip(units, variants, strict=True):
        source = _pick(texts, languages.source)
        others = {code: text for code, text in texts.items() if text is not source}
        tags = Tags(source, _pick(others, languages.target))
        if source is not None:
            entry = Entry(file.at(unit.sourceline), tags.texts[0], languages=languages)
            if tags.texts[1] is not None:
                entry.references[""] = tags.texts[1]
            batch.entries.append(entry)
            batch.has_tags |= bool(tags)
    if skipped := len(units) - len(batch.entries):
        batch.notes.append(f"left out {plural(skipped, 'unit')} with no text in {languages.source}")
    if file.system is None and file.role is None:
        batch.notes.append("its translations are references; to judge them, give the file as NAME=FILE")
    return batch


def _variants(unit: Element) -> _Variants:
    found: _Variants = {}
    for variant in children(unit, "tuv"):
        code, text = language_code(variant.get(XML_LANG) or variant.get("lang")), child(variant, "seg")
        if code and text is not None:
            found.setdefault(code, text)
    return found


def _pick(texts: _Variants, code: str) -> Element | None:
    return texts.get(code, next((text for other, text in texts.items() if same_language(code, other)), None))


def _languages(file: InputFile, root: Element, units: list[Element], texts: list[_Variants]) -> LanguagePair:
    """A memory has no direction, so it serves any pair of its languages."""
    codes = list(dict.fromkeys(code for variants in texts for code in variants))
    if wanted := file.options.languages:
        if all(any(same_language(side, code) for code in codes) for side in wanted):
            return wanted
        raise UserError(
            f"{file}: it has {', '.join(codes)}, but the study is {wanted}; use a study of its own"
        )
    stated = (language_code(element.get("srclang")) for element in [*children(root, "header"), *units[:1]])
    source = next(filter(None, stated), codes[0])
    targets = [code for code in codes if not same_language(source, code)]
    if len(targets) > 1 and all(same_language(base_language(targets[0]), code) for code in targets):
        targets = [code for code in targets if code == base_language(code)] or targets
    if len(targets) != 1:
        raise UserError(f"{file}: it has {', '.join(codes)}; choose the pair with --lang")
    return LanguagePair(source, targets[0])


def write(pairs: Iterable[tuple[Segment, str]], languages: LanguagePair, *, has_tags: bool) -> bytes:
    """TMX 1.4. With `has_tags`, placeholders become its inline elements."""
    codes = list(map(language_tag, languages))
    root = etree.Element("tmx", version="1.4")
    tool = {"creationtool": "MT Workbench", "creationtoolversion": version("mt-workbench"), "o-tmf": "SQLite"}
    etree.SubElement(
        root, "header", tool, segtype="sentence", adminlang="en", datatype="plaintext", srclang=codes[0]
    )
    body = etree.SubElement(root, "body")
    for segment, translation in pairs:
        unit = etree.SubElement(body, "tu", tuid=str(segment.number))
        for code, text in zip(codes, (segment.source, translation), strict=True):
            holder = etree.SubElement(etree.SubElement(unit, "tuv", {XML_LANG: code}), "seg")
            pieces = re.split(f"({PLACEHOLDER.pattern})", text) if has_tags else [text]
            for index, piece in enumerate(pieces):
                if index % 2:
                    _append_tag(holder, piece, text)
                else:
                    append_text(holder, piece)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _append_tag(holder: Element, placeholder: str, text: str) -> None:
    number, closes = placeholder.strip("</>"), placeholder.startswith("</")
    pair = [f"<{number}>", f"</{number}>"]
    if placeholder.endswith("/>"):
        etree.SubElement(holder, "ph", x=number)
    elif re.findall("|".join(pair), text) != pair:  # A `bpt` has a number of its own, and a later `ept`.
        etree.SubElement(holder, "it", pos="end" if closes else "begin", x=number)
    elif closes:
        etree.SubElement(holder, "ept", i=number)
    else:
        etree.SubElement(holder, "bpt", i=number, x=number)
