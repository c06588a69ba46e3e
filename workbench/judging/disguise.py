"""Other names for the systems of a blind study."""

from collections.abc import Iterable, Mapping
from itertools import count, product
from string import ascii_uppercase

from workbench.study import Study
from workbench.study.database import to_json
from workbench.study.statistics import digest


def aliases(study: Study, systems: Iterable[str]) -> dict[str, str]:
    """The system behind each of A, B, C and so on, in an order that says nothing about it."""
    letters = ("".join(it) for size in count(1) for it in product(ascii_uppercase, repeat=size))
    shuffled = sorted(systems, key=lambda name: digest(study.settings.seed, "alias", name))
    return dict(zip(letters, shuffled, strict=False))


def disguise(study: Study, names: Mapping[str, str]) -> None:
    """From now on this connection knows the systems by their aliases alone, and others by a number.

    A temporary table hides the file's own, so nothing that is made from the connection can hold a name.
    """
    study.database.run(
        """CREATE TEMP TABLE systems AS
           SELECT own.id, coalesce(key, '#' || own.id) AS name, added, '{}' AS origin
           FROM main.systems AS own LEFT JOIN json_each(?) ON value = name""",
        [to_json(dict(names))],
    )
