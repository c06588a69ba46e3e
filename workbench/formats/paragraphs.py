"""Cutting whole documents, as WMT's JSONL has them, into segments."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mtcore.base.errors import UserError
from workbench.formats.entries import Batch, Entry
from workbench.records import Segment
from workbench.validation import plural

_PARAGRAPH_BREAK = re.compile(r"\r?\n(?:[ \t]*\r?\n)+")


def paragraph_counts(batches: Sequence[Batch]) -> dict[str | None, int]:
    """How many segments each document gives: its paragraphs, or one if its texts disagree about them."""
    counts: dict[str | None, set[int]] = {}
    for batch in batches:
        for entry in batch.entries if batch.is_documents else ():
            counts.setdefault(entry.document, set()).update(len(_paragraphs(it)) for it in entry.texts if it)
    return {document: sizes.pop() if len(sizes) == 1 else 1 for document, sizes in counts.items()}


def split_documents(batch: Batch, counts: Mapping[str | None, int], known: Sequence[Segment]) -> None:
    """Make the entries of `batch` as fine as the study's segments, or, for new documents, as `counts`."""
    sizes: dict[str | None, int] = {}
    for segment in known:
        sizes[segment.document] = sizes.get(segment.document, 0) + 1
    if list(sizes) == [None] and len(known) == len(batch.entries):
        return  # The source was plain text with a document on each line.
    documents, batch.entries, whole = batch.entries, [], 0
    for entry in documents:
        size = sizes.get(entry.document, counts[entry.document])
        whole += size == 1 and entry.source is not None and len(_paragraphs(entry.source)) > 1
        sources = [None] * size if entry.source is None else _split(entry.source, size, entry)
        references = {name: _split(text, size, entry) for name, text in entry.references.items()}
        outputs = {name: _split(text, size, entry) for name, text in entry.outputs.items()}
        batch.entries += (
            replace(
                entry,
                source=source,
                references={name: parts[index] for name, parts in references.items()},
                outputs={name: parts[index] for name, parts in outputs.items()},
            )
            for index, source in enumerate(sources)
        )
    if whole:
        batch.notes.append(
            f"kept {plural(whole, 'document')} in one piece, since the paragraphs do not match"
        )


def _paragraphs(text: str) -> list[str]:
    return _PARAGRAPH_BREAK.split(text.strip("\r\n"))


def _split(text: str, size: int, entry: Entry) -> list[str]:
    parts = [text] * size if size == 1 or not text else _paragraphs(text)
    if len(parts) != size:
        raise UserError(
            f"{entry.place}: '{entry.document}' has {plural(len(parts), 'paragraph')} here and {size} in the "
            "study; import it with the source into a new study, which keeps such documents whole"
        )
    return parts
