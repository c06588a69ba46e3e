"""Error categories and their groups."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines
from workbench.bundled import bundled
from workbench.validation import clean_name, first_problem

BUILT_IN = {"koehn": "taxonomy.yaml"}
_DASHES = str.maketrans("–—‑", "---")  # What word processors make of a hyphen.


@dataclass(frozen=True, slots=True)
class Category:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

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
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    name: str
    categories: tuple[Category, ...]
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The ids of each group's categories."""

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


def load_taxonomy(choice: str = "koehn") -> Taxonomy:
    """A built-in taxonomy by its name, or the one in a YAML file."""
    import yaml
    from pydantic import TypeAdapter, ValidationError

    built_in = BUILT_IN.get(choice.lower())
    path = bundled(built_in) if built_in else Path(choice)
    if not path.exists():
        raise UserError(f"{path}: no such taxonomy; give {', '.join(BUILT_IN)} or a YAML file")
    try:
        # The base loader keeps scalars as text, so that a key such as `no` is not read as false.
        document = yaml.load("\n".join(read_lines(path)), yaml.BaseLoader)
        taxonomy = TypeAdapter(Taxonomy).validate_python(document or {})
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{path}{line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise UserError(f"{path}: not valid YAML; save it as plain text") from None
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error)}") from None
    _check(taxonomy, path)
    return taxonomy


def _check(taxonomy: Taxonomy, path: Path) -> None:
    if not taxonomy.categories:
        raise UserError(f"{path}: it has no categories; list at least one")
    labels = {
        "id": [category.id for category in taxonomy.categories],
        "name": [_fold(clean_name(category.name, "category")) for category in taxonomy.categories],
        "key": [_fold(category.key) for category in taxonomy.categories if category.key],
    }
    for label, values in labels.items():
        for value, count in Counter(values).items():
            if count > 1:
                raise UserError(f"{path}: {count} categories have the {label} '{value}'; give each its own")
    for group, members in taxonomy.groups.items():
        for member in members:
            if member not in taxonomy.by_id:
                raise UserError(f"{path}: the group '{group}' lists '{member}', which is no category's id")


def _fold(text: str) -> str:
    return " ".join(text.casefold().translate(_DASHES).split())
