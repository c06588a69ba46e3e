"""XML, read safely: nothing is fetched, and nothing expands without bound."""

from collections.abc import Iterator

from lxml import etree

from mtcore.base.errors import UserError
from mtcore.text.unpacking import check_count
from workbench.formats.files import MAX_VALUES, UTF16_MARKS

Element = etree._Element
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
MAX_DEPTH = 100


def parse(content: bytes, name: str) -> Element:
    check_count(name, content.count(b"<"), MAX_VALUES, "tags")
    content = content.lstrip(b" \t\r\n")
    try:
        # Large text nodes are allowed, since translation tools embed whole documents in XLIFF.
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True, strip_cdata=False)
        root = etree.fromstring(content, parser)
        dtd = root.getroottree().docinfo.internalDTD
        entities = list(dtd.iterentities()) if dtd else []
        if any(entity.system_url is not None for entity in entities):
            raise UserError(f"{name}: it declares an external entity, which is never read; remove that")
        if entities:
            root = etree.fromstring(content, etree.XMLParser(resolve_entities="internal"))
    except etree.XMLSyntaxError as error:
        cause = error.msg.partition(", line ")[0].strip()
        raise UserError(f"{name}, line {error.lineno}: not valid XML: {cause}") from None
    for entity in root.iter(etree.Entity):
        raise UserError(
            f"{name}, line {entity.sourceline}: {entity.text} is not defined; write the character"
        )
    if root.xpath("/*" * (MAX_DEPTH + 1)):
        raise UserError(f"{name}: its elements are nested more than {MAX_DEPTH} deep; flatten them")
    return root


def serialise(root: Element, *, like: bytes) -> bytes:
    """The whole document, in the encoding of the one that it was parsed from."""
    tree = root.getroottree()
    # libxml2 may report UTF-16LE, which it would write with no byte order mark.
    encoding = "UTF-16" if like.startswith(UTF16_MARKS) else tree.docinfo.encoding
    standalone = tree.docinfo.standalone or None
    return etree.tostring(tree, encoding=encoding, xml_declaration=True, standalone=standalone)


def local_name(element: Element) -> str:
    """Without the namespace. Empty for a comment or a processing instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def sibling_tag(element: Element, name: str) -> str:
    """The tag for `name` in the namespace of `element`."""
    return etree.QName(etree.QName(element).namespace, name).text


def children(element: Element, *names: str) -> Iterator[Element]:
    """Those of its own namespace only: an extension may use the same names."""
    return element.iterchildren(*(sibling_tag(element, name) for name in names))


def child(element: Element, name: str) -> Element | None:
    return next(children(element, name), None)


def inherited(element: Element, attribute: str) -> str | None:
    values = (it.get(attribute) for it in (element, *element.iterancestors()))
    return next(filter(None, values), None)
