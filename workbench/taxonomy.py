"""Error categories and their groups."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from mtcore.base.errors import UserError
from workbench.bundled import bundled
from workbench.validation import clean_name

if TYPE_CHECKING:
    from yaml import Node

BUILT_IN = {"koehn": "taxonomy.yaml", "mqm": "mqm.yaml"}
OPERATIONS = (
    *("wrong", "missing", "added", "inflection", "reordering", "unknown", "casing", "spelling", "muddle"),
    *("style", "terminology", "hallucination", "repetition", "language", "commentary"),
)
WORD_CLASSES = (
    *("noun", "verb", "adjective", "adverb", "phrasal verb", "wrong POS", "preposition", "determiner"),
    *("connective", "other", "punctuation", "NP", "adjunct", "name", "number", "sentence"),
)
_DASHES = str.maketrans("–—‑", "---")  # What word processors make of a hyphen.


@dataclass(frozen=True, slots=True)
class Category:
    id: str
    name: str
    key: str | None = None
    operation: str | None = None
    word_class: str | None = None
    mqm: str | None = None
    definition: str = ""
    example: str = ""


@dataclass(frozen=True)
class Taxonomy:
    name: str
    categories: tuple[Category, ...]
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The ids of each group's categories."""

    def __post_init__(self) -> None:
        if not len(self.categories) == len(self.by_id) == len(self._by_name):
            raise ValueError("two categories have one name or id")
        if any(member not in self.by_id for members in self.groups.values() for member in members):
            raise ValueError("a group lists a category that does not exist")

    @cached_property
    def by_id(self) -> Mapping[str, Category]:
        return {category.id: category for category in self.categories}

    @cached_property
    def _by_name(self) -> Mapping[str, Category]:
        return {_fold(category.name): category for category in self.categories}

    def find(self, name: str) -> Category | None:
        """The category of this name, whatever the letter case, spacing and dashes."""
        return self._by_name.get(_fold(name))

    def search(self, query: str, operations: Collection[str] = ()) -> list[Category]:
        """The categories that have `query` as their key or all its words in their name, likeliest first."""
        query = _fold(query)

        def has_key(category: Category) -> bool:
            return category.key is not None and _fold(category.key) == query

        def rank(category: Category) -> tuple[bool, ...]:
            name = _fold(category.name)
            starts_words = all(f" {word}" in f" {name}" for word in query.split())
            return has_key(category), name == query, starts_words, category.operation in operations

        found = [
            category
            for category in self.categories
            if has_key(category) or all(word in _fold(category.name) for word in query.split())
        ]
        return sorted(found, key=rank, reverse=True)


def load_taxonomy(choice: str | None = None) -> Taxonomy:
    """A built-in taxonomy by its name, or the one in a YAML file. The default is Koehn's."""
    from mtcore.text.yaml_nodes import read_yaml

    choice = choice or "koehn"
    built_in = BUILT_IN.get(choice.lower())
    path = bundled(built_in) if built_in else Path(choice)
    if not path.exists():
        raise UserError(f"{path}: no such taxonomy; give {', '.join(BUILT_IN)} or a YAML file")
    root = read_yaml(path)  # Nodes keep scalars as text, so that a key such as `no` is not read as false.
    if root is None:
        raise UserError(f"{path}: it has no categories; list at least one")
    return _Reader(path).taxonomy(root)


class _Reader:
    """Turns YAML nodes into a taxonomy, and names the line of whatever is wrong with them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: dict[tuple[str, str], int] = {}

    def taxonomy(self, root: "Node") -> Taxonomy:
        parts = self._fields(root, ("name", "categories", "groups"))
        listed = self._list(parts["categories"]) if "categories" in parts else []
        if not listed:
            self._refuse(parts.get("categories", root), "it has no categories; list at least one")
        categories = tuple(map(self._category, listed))
        ids = {_fold(it.name): it.id for it in categories} | {_fold(it.id): it.id for it in categories}
        groups = {
            self._name(name, "group"): tuple(
                dict.fromkeys(self._member(it, ids) for it in self._list(members))
            )
            for name, members in (self._pairs(parts["groups"]) if "groups" in parts else ())
        }
        name = self._name(parts["name"], "taxonomy") if "name" in parts else self._path.stem
        return Taxonomy(name, categories, groups)

    def _category(self, node: "Node") -> Category:
        is_bare_name = isinstance(node.value, str)
        nodes = {"name": node} if is_bare_name else self._fields(node, [it.name for it in fields(Category)])
        if "name" not in nodes:
            self._refuse(node, "this category has no name; add one")
        values = {label: self._text(value) for label, value in nodes.items()}
        values["name"] = self._name(nodes["name"], "category")
        values.setdefault("id", values["name"].casefold())
        for label in ("name", "id", "key"):
            if label in values:
                self._claim(nodes.get(label, node), label, values[label])
        for label, known in (("operation", OPERATIONS), ("word_class", WORD_CLASSES)):
            if label in nodes:
                values[label] = self._choice(nodes[label], label, known)
        return Category(**values)

    def _member(self, node: "Node", ids: Mapping[str, str]) -> str:
        if _fold(self._text(node)) not in ids:
            self._refuse(node, f"the group lists '{node.value}', which is no category's id or name")
        return ids[_fold(node.value)]

    def _fields(self, node: "Node", known: Sequence[str]) -> dict[str, "Node"]:
        """An empty field is as good as none."""
        pairs = [(self._choice(key, "field", known), value) for key, value in self._pairs(node)]
        return {label: value for label, value in pairs if value.value not in ("", "~", "null")}

    def _pairs(self, node: "Node") -> list[tuple["Node", "Node"]]:
        if node.id != "mapping":  # type: ignore[attr-defined]
            self._refuse(node, "expected lines of `name: value` here")
        seen: set[str] = set()
        for key, _ in node.value:
            if _fold(self._text(key)) in seen:
                self._refuse(key, f"'{key.value}' is given twice; keep one")
            seen.add(_fold(key.value))
        return list(node.value)

    def _list(self, node: "Node") -> list["Node"]:
        if node.id != "sequence":  # type: ignore[attr-defined]
            self._refuse(node, "expected a list here; start each item with `- `")
        return list(node.value)

    def _text(self, node: "Node") -> str:
        if not isinstance(node.value, str):
            self._refuse(node, "expected text here; put it in quotation marks")
        return node.value.strip()

    def _name(self, node: "Node", kind: str) -> str:
        text = self._text(node)
        try:
            return clean_name(text, kind)
        except UserError as error:
            self._refuse(node, str(error))

    def _choice(self, node: "Node", label: str, known: Sequence[str]) -> str:
        by_spelling = {_fold(name.replace("_", " ")): name for name in known}
        spelling = _fold(self._text(node).replace("_", " ").replace("-", " "))
        if spelling not in by_spelling:
            self._refuse(node, f"there is no {label} '{node.value}'; choose from {', '.join(known)}")
        return by_spelling[spelling]

    def _claim(self, node: "Node", label: str, value: str) -> None:
        if line := self._lines.get((label, _fold(value))):
            self._refuse(node, f"the {label} '{value}' is already used on line {line}; give each its own")
        self._lines[label, _fold(value)] = node.start_mark.line + 1

    def _refuse(self, node: "Node", problem: str) -> NoReturn:
        raise UserError(f"{self._path}, line {node.start_mark.line + 1}: {problem}")


def _fold(text: str) -> str:
    return " ".join(text.casefold().translate(_DASHES).split())
