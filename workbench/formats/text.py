"""Plain text, one segment a line."""

import re
from collections.abc import Iterable, Iterator

from mtcore.base.errors import UserError
from workbench.formats.entries import UNNAMED, Batch, Entry, Rating
from workbench.formats.files import InputFile, Role

_ROLES: dict[Role, str] = {
    "system": r"(^|[._-])hyp[._-]",
    "source": r"(^|[._-])(src|source)([._-]|$)",
    "reference": r"(^|[._-])(ref[a-z0-9]?|reference)([._-]|$)",
    "documents": r"(^|[._-])docs([._-]|$)",
}


def role_of(file: InputFile) -> Role:
    """The role that the user gave the file, or the one that its name states, as in `ref.A.en`."""
    if file.role or file.system is not None:
        return file.role or "system"
    return next((role for role, name in _ROLES.items() if re.search(name, file.name.lower())), "system")


def read(file: InputFile) -> Batch:
    role = role_of(file)
    entries = [Entry(file.at(number)) for number in range(1, len(file.lines) + 1)]
    for number, (entry, line) in enumerate(zip(entries, file.lines, strict=True), 1):
        if role == "source":
            entry.source, entry.number = line, number
        elif role == "reference":
            entry.references[""] = line
        elif role == "system":
            entry.outputs[UNNAMED] = line
        elif role == "post-edit":
            entry.ratings.append(Rating(UNNAMED, None, None, line))
        elif role == "domains":
            entry.domain = line.strip() or None
        else:
            domain, _, document = line.strip().rpartition("\t")
            entry.document, entry.domain = document.strip() or None, domain.strip() or None
    if role == "source" and not any(line.strip() for line in file.lines):
        raise UserError(f"{file}: it is empty; give a file with one segment a line")
    guessed = file.role is None and role != "system"
    return Batch(entries, [f"going by its name, it holds the {role}"] if guessed else [])


def is_blank(entry: Entry) -> bool:
    """Whether the entry is no more than an empty line."""
    texts = [entry.document, *entry.texts]
    texts += [rating.post_edit if rating.marks is None else "rated" for rating in entry.ratings]
    return not entry.scores and not any(text and text.strip() for text in texts)


def write(texts: Iterable[str]) -> Iterator[bytes]:
    """A line break inside a text becomes a space, so that the lines stay in step."""
    return (re.sub(r"\r?\n", " ", text).encode() + b"\n" for text in texts)
