"""WMT's XML: each document with its source, references and outputs."""

from mtcore.base.errors import UserError
from workbench.formats.entries import UNNAMED, Batch, Entry, language_code
from workbench.formats.files import InputFile
from workbench.formats.markup import Element, children, parse
from workbench.formats.wmt import in_order


def read(file: InputFile) -> Batch:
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
            entries += in_order(own)
    return Batch(entries)


def _add_translation(entry: Entry, side: Element, text: str, place: str) -> None:
    is_reference = str(side.tag).endswith("ref")
    texts, role = (entry.references, "translator") if is_reference else (entry.outputs, "system")
    if (name := side.get(role, UNNAMED)) in texts:
        raise UserError(f"{place}: the {role} '{name}' has this segment already; mend its id or its {role}")
    texts[name] = text
