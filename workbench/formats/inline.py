"""Inline tags of XLIFF and TMX, to placeholders in a text and back."""

import copy
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, pairwise

from lxml import etree

from mtcore.base.errors import UserError
from mtcore.base.terminal import printable
from workbench.formats.markup import Element, local_name
from workbench.records import PLACEHOLDER

_WRAPPERS = {"g", "pc", "mrk", "hi"}  # They hold text. What other inline elements hold is markup.
_OPENERS = {"bpt": "pair", "bx": "pair", "sc": "pair", "sm": "marker"}
_CLOSERS = {"ept": "pair", "ex": "pair", "ec": "pair", "em": "marker"}
_SPLIT_FORMS = {"sc": "pc", "sm": "mrk"}  # A target may have either form of its source's tag.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Tags:
    """The inline tags of one segment. A tag has the same placeholder in the source and in the target."""

    def __init__(self, *holders: Element | None) -> None:
        """`holders` are the elements whose content are the segment's texts, the source first."""
        present = [holder for holder in holders if holder is not None]
        literal = PLACEHOLDER.findall("".join(text for holder in present for text in holder.itertext()))
        taken = {placeholder.strip("</>") for placeholder in literal}
        self._free = (number for number in count(1) if str(number) not in taken)
        self._numbers: dict[object, int] = {}
        self._elements: dict[str, Element] = {}
        self.texts = [None if it is None else "".join(self._flatten(it, Counter(), {})) for it in holders]

    def __bool__(self) -> bool:
        return bool(self._elements)

    def _flatten(self, holder: Element, seen: Counter[object], opened: dict[object, int]) -> Iterator[str]:
        yield holder.text or ""
        for element in holder:
            name = local_name(element)
            if name == "cp":
                yield _code_point(element.get("hex", ""))
            elif name in _WRAPPERS:
                number = self._number(element, seen)
                yield self._placeholder(f"<{number}>", element)
                yield from self._flatten(element, seen, opened)
                yield self._placeholder(f"</{number}>", element)
            elif name in _OPENERS:
                number = opened[_OPENERS[name], _partner(element)] = self._number(element, seen)
                yield self._placeholder(f"<{number}>", element)
            elif name in _CLOSERS:
                opener = opened.pop((_CLOSERS[name], _partner(element)), None)
                yield self._placeholder(f"</{opener or self._number(element, seen)}>", element)
            elif name:
                yield self._placeholder(f"<{self._number(element, seen)}/>", element)
            yield element.tail or ""

    def _number(self, element: Element, seen: Counter[object]) -> int:
        identity = next(filter(None, map(element.get, ("id", "x", "i", "mid", "startRef"))), None)
        kind = _SPLIT_FORMS.get(name := local_name(element), name), identity
        seen[kind] += 1
        if (kind, seen[kind]) not in self._numbers:
            self._numbers[kind, seen[kind]] = next(self._free)
        return self._numbers[kind, seen[kind]]

    def _placeholder(self, text: str, element: Element) -> str:
        self._elements[text] = element  # The target's comes last, and is the one to write back.
        return text

    def fill(self, holder: Element, text: str, *, has_code_points: bool) -> None:
        """Make `text` the content of `holder`, with the tags in place of their placeholders."""
        self._check(text)
        del holder[:]
        holder.text = None
        stack: list[tuple[str, Element]] = [("", holder)]
        for piece in re.split(f"({PLACEHOLDER.pattern})", text):
            element, (closer, parent) = self._elements.get(piece), stack[-1]
            if element is None:
                append_text(parent, piece, has_code_points=has_code_points)
            elif local_name(element) not in _WRAPPERS:
                parent.append(clone := copy.deepcopy(element))
                clone.tail = None
            elif not piece.startswith("</"):
                stack.append(
                    (_other_half(piece), etree.SubElement(parent, element.tag, dict(element.attrib)))
                )
            elif piece == closer:
                stack.pop()
            else:
                raise UserError(f"the tag {piece} is out of order; close each tag inside the one around it")

    def _check(self, text: str) -> None:
        used = Counter(PLACEHOLDER.findall(text))
        for placeholder in self._elements:
            if used[placeholder] > 1:
                raise UserError(f"the tag {placeholder} is there {used[placeholder]} times; keep one")
            if not used[placeholder] and self._is_needed(placeholder, used):
                raise UserError(f"the tag {placeholder} is missing; put it back")
        places = {placeholder: at for at, placeholder in enumerate(used)}
        for first, second in self._fixed_order():
            if first in places and second in places and places[first] > places[second]:
                raise UserError(f"the tag {second} is out of order; put it after {first}")

    def _is_needed(self, placeholder: str, used: Counter[str]) -> bool:
        """A tag that only one of the texts has may go, unless the file forbids that or half a pair stays."""
        texts = [text for text in self.texts if text and text.strip()]
        other = _other_half(placeholder)
        if used[other] and other in self._elements:
            return placeholder in next(text for text in reversed(texts) if other in text)
        return self._elements[placeholder].get("canDelete") == "no" or all(placeholder in it for it in texts)

    def _fixed_order(self) -> Iterator[tuple[str, str]]:
        """Pairs of placeholders that may not trade places."""
        yield from ((_other_half(it), it) for it in self._elements if it.startswith("</"))
        hints = {it: element.get("canReorder", "yes") for it, element in self._elements.items()}
        fixed = [it for it, hint in hints.items() if hint != "yes"]
        yield from ((first, second) for first, second in pairwise(fixed) if hints[second] == "no")


def append_text(parent: Element, text: str, *, has_code_points: bool = False) -> None:
    """XML has no control characters. XLIFF 2 has an element for them; elsewhere a visible sign stands in."""
    if not has_code_points:
        text = xml_safe(text)
    first, *rest = re.split(f"({_NOT_XML.pattern})", text)
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + first
    else:
        parent.text = (parent.text or "") + first
    for character, tail in zip(rest[::2], rest[1::2], strict=True):
        tag = etree.QName(etree.QName(parent).namespace, "cp")
        etree.SubElement(parent, tag, hex=f"{ord(character):04X}").tail = tail


def xml_safe(text: str) -> str:
    return _NOT_XML.sub(lambda match: printable(match[0]) if match[0] < " " else "\ufffd", text)


def _other_half(placeholder: str) -> str:
    return f"<{placeholder[2:]}" if placeholder.startswith("</") else f"</{placeholder[1:]}"


def _partner(element: Element) -> str | None:
    """What an opening and a closing code have in common."""
    return next(filter(None, map(element.get, ("rid", "i", "startRef", "id"))), None)


def _code_point(digits: str) -> str:
    value = int(digits, 16) if re.fullmatch("[0-9A-Fa-f]{1,6}", digits) else 0
    return chr(value) if 0 < value < 0xD800 or 0xE000 <= value <= 0x10FFFF else "\ufffd"
