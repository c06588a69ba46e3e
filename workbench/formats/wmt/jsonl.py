"""WMT's JSONL: a whole document a line."""

from pydantic import BaseModel

from mtcore.base.errors import UserError
from workbench.formats.entries import UNNAMED, Batch, Entry, Languages, language_code
from workbench.formats.files import InputFile, checked
from workbench.formats.wmt import describe_document


class _Reference(BaseModel):
    ref: str | None = None


class _Document(BaseModel, coerce_numbers_to_str=True):
    doc_id: str
    src_text: str | None = None
    hypothesis: str | None = None
    refs: dict[str, _Reference] | None = None
    domain: str | None = None
    src_lang: str | None = None
    tgt_lang: str | None = None


def read(file: InputFile) -> Batch:
    entries: dict[tuple[str, Languages], Entry] = {}
    for place, keys in file.objects():
        with checked(place):
            line = _Document.model_validate(keys)
        languages, domain = describe_document(line.doc_id)
        languages = language_code(line.src_lang) or languages[0], language_code(line.tgt_lang) or languages[1]
        entry = Entry(place, line.src_text, None, line.doc_id, line.domain or domain, languages)
        entry.references = {name: it.ref for name, it in (line.refs or {}).items() if it.ref is not None}
        if line.hypothesis is not None:
            entry.outputs[UNNAMED] = line.hypothesis
        if (first := entries.setdefault((line.doc_id, languages), entry)) is not entry:
            raise UserError(f"{place}: the document '{line.doc_id}' is also in {first.place}; keep one")
    return Batch(list(entries.values()), is_documents=True)
