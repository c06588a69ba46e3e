"""The study's own copy of its taxonomy."""

import json
from dataclasses import astuple, fields

from mtcore.base.errors import UserError
from workbench.study.database import Database, to_json
from workbench.taxonomy import Category, Taxonomy
from workbench.validation import clean_name

_COLUMNS = [field.name for field in fields(Category)]
FORMER_NAMES = "former names"
"""The setting that holds the id of the category behind each name that was given up."""


class Categories:
    """Judgments store a category's id, and show its name."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._taxonomy: Taxonomy | None = None
        self._ids: dict[str, str] = {}

    @property
    def taxonomy(self) -> Taxonomy:
        if self._taxonomy is None:
            rows = self._database.run(f"SELECT {', '.join(_COLUMNS)} FROM categories ORDER BY position")
            head = json.loads(self._database.value("SELECT value FROM settings WHERE name = 'taxonomy'"))
            groups = {name: tuple(members) for name, members in head["groups"].items()}
            self._taxonomy = Taxonomy(head["name"], tuple(Category(*row) for row in rows), groups)
        return self._taxonomy

    def forget(self) -> None:
        """Read the taxonomy again on next use."""
        self._taxonomy = None
        self._ids.clear()

    def install(self, taxonomy: Taxonomy) -> None:
        head = to_json({"name": taxonomy.name, "groups": taxonomy.groups})
        self._database.run("INSERT INTO settings VALUES ('taxonomy', ?)", [head])
        self.add(*taxonomy.categories)

    def add(self, *categories: Category) -> None:
        self._database.run_many(
            f"INSERT INTO categories ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})",
            map(astuple, categories),
        )
        self.forget()

    def create(self, name: str, key: str | None = None, definition: str = "", example: str = "") -> Category:
        """Add a category of the user's own to a running study."""
        with self._database.transaction():
            name = self._free_name(name)
            key = (key or "").strip().casefold() or None
            if key and (len(key) > 2 or not key.isprintable()):
                raise UserError(f"'{key}' cannot be a key; use one or two characters")
            for other in self.taxonomy.categories:
                if key and other.key and other.key.casefold() == key:
                    raise UserError(f"'{other.name}' has the key '{key}'; choose another")
            # An id made from the name is the same in every copy of the study.
            identifier = f"imported:{name.casefold()}"
            category = Category(identifier, name, key, definition=definition, example=example)
            self.add(category)
        return category

    def rename(self, old: str, new: str) -> Category:
        """Every tag follows, and the old name still finds the category."""
        with self._database.transaction():
            self.forget()
            category = self.find(old)
            if category is None:
                raise UserError(f"the study has no category '{old}'; 'workbench categories' lists them")
            new = self._free_name(new, category)
            former = self._former_names() | {category.name.casefold(): category.id}
            self._database.run(
                "INSERT OR REPLACE INTO settings VALUES (?, ?)", [FORMER_NAMES, to_json(former)]
            )
            self._database.run("UPDATE categories SET name = ? WHERE id = ?", [new, category.id])
        self.forget()
        return self.taxonomy.by_id[category.id]

    def find(self, name: str) -> Category | None:
        """The category that has this name, or had it before it was renamed."""
        if category := self.taxonomy.find(name):
            return category
        self.forget()  # Another process may have added or renamed it.
        return self.taxonomy.find(name) or self.taxonomy.by_id.get(
            self._former_names().get(name.casefold(), "")
        )

    def name_of(self, identifier: str) -> str:
        if identifier not in self.taxonomy.by_id:
            self.forget()  # Another process has added it.
        return self.taxonomy.by_id[identifier].name

    def id_of(self, name: str) -> str:
        if name not in self._ids:
            if (category := self.find(name)) is None:
                raise KeyError(name)
            self._ids[name] = category.id
        return self._ids[name]

    def _former_names(self) -> dict[str, str]:
        stored = self._database.value("SELECT value FROM settings WHERE name = ?", [FORMER_NAMES])
        return dict(json.loads(stored or "{}"))

    def _free_name(self, name: str, owner: Category | None = None) -> str:
        name = clean_name(name, "category")
        self.forget()
        if (holder := self.find(name)) and holder != owner:
            raise UserError(f"'{name}' already stands for the category '{holder.name}'; choose another name")
        return name
