"""XLIFF 1.2 and 2: reading a translator's job, and handing it back with the post-edits in it."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from lxml import etree

from mtcore.text.languages import LanguagePair
from workbench.formats.entries import UNNAMED, Batch, Entry, language_code, language_tag
from workbench.formats.files import InputFile, checked
from workbench.formats.inline import Tags, append_text, xml_safe
from workbench.formats.markup import (
    XML_LANG,
    XML_SPACE,
    Element,
    child,
    children,
    inherited,
    local_name,
    parse,
    serialise,
    sibling_tag,
)
from workbench.records import Original, Segment
from workbench.validation import plural

_NAMESPACE = "urn:oasis:names:tc:xliff:document:1.2"
_PADDING = " \t\r\n"


@dataclass
class _Unit:
    """One segment of the file."""

    file: Element
    owner: Element
    """The `trans-unit` of XLIFF 1.2, or the `segment` of XLIFF 2."""
    source: Element
    """The element that holds the text: `source`, or the `mrk` of one sentence."""
    target: Element | None

    @property
    def is_locked(self) -> bool:
        """An annotation overrides its unit."""
        is_exempt = any(it.get("translate") == "yes" for it in self.source.iter("{*}mrk", "{*}sm"))
        return inherited(_inside_notes(self.source), "translate") == "no" and not is_exempt

    @property
    def padding(self) -> str:
        """The characters around the text that only lay the file out."""
        return "" if inherited(self.source, XML_SPACE) == "preserve" else _PADDING

    def tags(self) -> Tags:
        return Tags(_inside_notes(self.source), None if self.target is None else _inside_notes(self.target))


def read(file: InputFile) -> Batch:
    root = parse(file.content, str(file))
    batch, locked = Batch([], is_original=True), 0
    for unit in _units(root):
        if unit.is_locked:
            locked += 1
            continue
        tags = unit.tags()
        source, target = (text and text.strip(unit.padding) for text in tags.texts)
        languages = (
            language_code(root.get("srcLang") or unit.file.get("source-language")),
            language_code(
                root.get("trgLang")
                or unit.file.get("target-language")
                or (None if unit.target is None else inherited(unit.target, XML_LANG))
            ),
        )
        document = unit.file.get("original") or None
        entry = Entry(file.at(unit.source.sourceline), source, document=document, languages=languages)
        if target:  # Tools write an empty target where there is no translation yet.
            entry.outputs[UNNAMED] = target
        batch.entries.append(entry)
        batch.has_tags |= bool(tags)
    if locked:
        batch.notes.append(f"left out {plural(locked, 'segment')} marked as not to be translated")
    return batch


def _units(root: Element) -> Iterator[_Unit]:
    for file in children(root, "file"):
        for owner in _owners(file):
            source, target = child(owner, "source"), child(owner, "target")
            if source is None:
                continue
            segmented = child(owner, "seg-source")
            sentences, translated = _sentences(segmented), dict(_sentences(target))
            # A target that ignores the segmentation can only be read as a whole.
            if sentences and (translated or target is None or not "".join(target.itertext()).strip()):
                yield from (_Unit(file, owner, mark, translated.get(key)) for key, mark in sentences)
            else:
                yield _Unit(file, owner, source, target)


def _owners(parent: Element) -> Iterator[Element]:
    for element in children(parent, "body", "group", "unit", "bin-unit", "trans-unit", "segment"):
        if local_name(element) in ("trans-unit", "segment"):
            yield element
        else:
            yield from _owners(element)


def _sentences(holder: Element | None) -> list[tuple[str, Element]]:
    marks = [] if holder is None else [it for it in holder.iter("{*}mrk") if it.get("mtype") == "seg"]
    return [(mark.get("mid", f"#{index}"), mark) for index, mark in enumerate(marks)]


def _inside_notes(holder: Element) -> Element:
    """An annotation of the whole text needs no placeholder."""
    while len(holder) == 1 and local_name(holder[0]) == "mrk" and not (holder.text or holder[0].tail):
        holder = holder[0]
    return holder


def hand_back(original: Original, post_edits: Mapping[int, str], languages: LanguagePair) -> bytes:
    """The original, with these texts as the targets of their segments."""
    root = parse(original.content, original.name)
    units = [unit for unit in _units(root) if not unit.is_locked]
    changed = False
    for unit, number in zip(units, original.segments, strict=False):
        tags, text = unit.tags(), post_edits.get(number)
        old = tags.texts[1] or ""
        if text is None or text == old.strip(unit.padding):
            continue
        if old.strip(unit.padding):
            text = old.removesuffix(old.lstrip(unit.padding)) + text + old[len(old.rstrip(unit.padding)) :]
        target, is_version_2 = _target(unit), local_name(unit.owner) == "segment"
        with checked(f"the post-edit of segment {number}"):
            tags.fill(_inside_notes(target), text, has_code_points=is_version_2)
        _mark_translated(unit.owner)
        if is_version_2:  # It wants the target language on the root, and no other on a target.
            root.set("trgLang", language := root.get("trgLang") or language_tag(languages.target))
            if inherited(target, XML_LANG):
                target.set(XML_LANG, language)
        changed = True
    return serialise(root, like=original.content) if changed else original.content


def _target(unit: _Unit) -> Element:
    """The element for the unit's translation, which is made if it is missing."""
    if unit.target is not None:
        return unit.target
    target, segmented = child(unit.owner, "target"), child(unit.owner, "seg-source")
    if target is None:
        before = unit.source if segmented is None else segmented
        before.addnext(target := unit.owner.makeelement(sibling_tag(unit.owner, "target")))
        target.tail, before.tail = before.tail, unit.owner.text
        if space := before.get(XML_SPACE):
            target.set(XML_SPACE, space)
    if segmented is None or local_name(unit.source) != "mrk":
        return target
    if not _sentences(target):  # Take over the frame around the sentences, without their words.
        target.text, target[:] = segmented.text, [copy.deepcopy(element) for element in segmented]
        for _, mark in _sentences(target):
            mark.text, mark[:] = None, []
    key = next(key for key, mark in _sentences(segmented) if mark is unit.source)
    marks = dict(_sentences(target))
    return marks[key] if key in marks else etree.SubElement(target, unit.source.tag, dict(unit.source.attrib))


def _mark_translated(owner: Element) -> None:
    if local_name(owner) == "segment":
        if owner.get("state", "initial") == "initial":
            owner.set("state", "translated")
            owner.attrib.pop("subState", "")
    elif (target := child(owner, "target")) is not None and target.get("state", "").startswith("ne"):
        target.set("state", "translated")  # From `new` or `needs-...`


def write(pairs: Iterable[tuple[Segment, str]], languages: LanguagePair, name: str) -> bytes:
    """XLIFF 1.2 for a study that came from other files. A unit's id is its segment's number."""
    root = etree.Element(f"{{{_NAMESPACE}}}xliff", version="1.2", nsmap={None: _NAMESPACE})
    codes = dict(zip(("source-language", "target-language"), map(language_tag, languages), strict=True))
    bodies: dict[str, Element] = {}

    def add(parent: Element, tag: str, attributes: Mapping[str, str] | None = None) -> Element:
        return etree.SubElement(parent, sibling_tag(root, tag), attributes)

    for segment, text in pairs:
        document = xml_safe(segment.document or name)
        if document not in bodies:
            bodies[document] = add(
                add(root, "file", {"original": document, "datatype": "plaintext", **codes}), "body"
            )
        unit = add(bodies[document], "trans-unit", {"id": str(segment.number), XML_SPACE: "preserve"})
        append_text(add(unit, "source"), segment.source)
        append_text(add(unit, "target", {"state": "translated"}), text)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
