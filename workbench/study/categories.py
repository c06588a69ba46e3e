"""The study's own copy of its taxonomy."""

import json
from dataclasses import astuple, fields

from workbench.study.database import Database, to_json
from workbench.taxonomy import Category, Taxonomy

_COLUMNS = [field.name for field in fields(Category)]


class Categories:
    """Judgments store a category's id, and show its name."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._taxonomy: Taxonomy | None = None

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

    def name_of(self, identifier: str) -> str:
        if identifier not in self.taxonomy.by_id:
            self.forget()  # Another process has added it.
        return self.taxonomy.by_id[identifier].name

    def id_of(self, name: str) -> str:
        category = self.taxonomy.find(name)
        if category is None:
            raise KeyError(name)
        return category.id
