"""Metric statistics, stored under a digest of the texts, so that none can go stale."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress

from mtcore.base.errors import UserError
from workbench.study.database import Database, to_json


def digest(*parts: object) -> int:
    """A number that depends on `parts` alone, on any machine, and fits an SQLite integer."""
    # Text that is not UTF-8 is refused later, when it is stored.
    text = to_json(parts).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), signed=True)


class Statistics:
    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self, metric: str, digests: Iterable[int]) -> dict[int, bytes]:
        return dict(
            self._database.run(
                "SELECT digest, counts FROM statistics "
                "WHERE metric = ? AND digest IN (SELECT value FROM json_each(?))",
                [metric, to_json(list(digests))],
            )
        )

    def store(self, metric: str, counts: Mapping[int, bytes]) -> None:
        """Keep them for next time if the disk allows. They can be computed again, so a report goes on."""
        with suppress(UserError):
            rows = ((metric, *entry) for entry in counts.items())
            self._database.run_many("INSERT OR REPLACE INTO statistics VALUES (?, ?, ?)", rows)
