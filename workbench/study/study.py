"""A study's settings, segments, systems and outputs, and the way to its other parts."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair
from workbench.records import Original, Output, Segment, System
from workbench.study.categories import Categories
from workbench.study.database import DAMAGED, Database, to_json, to_timestamp
from workbench.study.judgments import Judgments
from workbench.study.preferences import Preferences
from workbench.study.schema import SYSTEM_ID
from workbench.study.statistics import Statistics, digest
from workbench.taxonomy import Taxonomy
from workbench.validation import clean_name

_SEGMENTS = "SELECT number, source, refs, document, domain FROM segments"
_NONSENSE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)


@dataclass(frozen=True)
class Settings:
    languages: LanguagePair
    sample: int | None = None
    """How many segments are drawn for judging; None for all of them."""
    seed: int = 1


class Study:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.categories = Categories(database)
        self.judgments = Judgments(database, self.categories)
        self.preferences = Preferences(database)
        self.statistics = Statistics(database)
        stored = self.setting("study")
        self.settings = Settings(**stored | {"languages": LanguagePair(*stored["languages"])})

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False) -> Self:
        database = Database.open(path, read_only=read_only)
        try:
            return cls(database)
        except Exception as error:
            _close_after(error, database)
            raise

    @classmethod
    @contextmanager
    def create(cls, path: Path, settings: Settings, taxonomy: Taxonomy) -> Iterator[Self]:
        """A new study to fill. It appears at `path` only if the block succeeds."""
        _check_free(path)
        try:
            folder = tempfile.TemporaryDirectory(prefix=".unfinished-", dir=path.parent)
        except OSError as error:
            raise UserError(f"{path}: cannot be written: {error.strerror}") from None
        with folder as scratch:
            draft = Path(scratch, path.name)
            with closing(Database.create(path, draft)) as database, database.transaction():
                database.run("INSERT INTO settings VALUES ('study', ?)", [to_json(asdict(settings))])
                study = cls(database)
                study.categories.install(taxonomy)
                yield study
            _check_free(path)
            draft.rename(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        _close_after(error, self.database)

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the changes of the block all together, or not at all."""
        try:
            with self.database.transaction():
                yield
        finally:
            self.categories.forget()

    @property
    def path(self) -> Path:
        return self.database.path

    @property
    def taxonomy(self) -> Taxonomy:
        return self.categories.taxonomy

    def segments(self) -> list[Segment]:
        return list(map(_segment, self.database.run(f"{_SEGMENTS} ORDER BY number")))

    def segment(self, number: int) -> Segment | None:
        if number.bit_length() > 63:  # SQLite has no such integer.
            return None
        return next(map(_segment, self.database.run(f"{_SEGMENTS} WHERE number = ?", [number])), None)

    def put_segments(self, segments: Iterable[Segment]) -> None:
        """Add segments, and fill the sample. Of one that exists, the source and the rank stay."""
        rows = (
            (it.number, it.source, to_json(it.references), it.document, it.domain, self.rank(it))
            for it in segments
        )
        with self.database.transaction():
            self.database.run_many(
                "INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, FALSE) ON CONFLICT (number) DO UPDATE "
                "SET refs = excluded.refs, document = excluded.document, domain = excluded.domain",
                rows,
            )
            self.fill_sample()

    def rank(self, segment: Segment) -> int:
        """A sample draws single segments. Otherwise a document's segments stay together."""
        by_document = self.settings.sample is None and segment.document is not None
        return digest(self.settings.seed, segment.document if by_document else segment.number)

    def sample(self) -> list[int]:
        """The numbers of the segments that are up for judging, in the order in which judges meet them."""
        rows = self.database.run("SELECT number FROM segments WHERE sampled = TRUE ORDER BY rank, number")
        return [number for (number,) in rows]

    def set_sample_size(self, size: int | None) -> None:
        """Record the size alone; `workbench.study.sampling` also draws the segments."""
        self.settings = replace(self.settings, sample=size)
        self.put_setting("study", self.setting("study") | {"sample": size})

    def fill_sample(self) -> None:
        """Draw segments until the sample has its size."""
        drawn = self.database.value("SELECT count(*) FROM segments WHERE sampled = TRUE")
        self.database.run(
            "UPDATE segments SET sampled = TRUE WHERE number IN "
            "(SELECT number FROM segments WHERE sampled = FALSE ORDER BY rank, number LIMIT ?)",
            [-1 if self.settings.sample is None else max(0, self.settings.sample - drawn)],
        )

    def setting(self, name: str) -> Any:
        """The value of a row of the settings table, or None."""
        return json.loads(self.database.value("SELECT value FROM settings WHERE name = ?", [name]) or "null")

    def put_setting(self, name: str, value: object) -> None:
        if value != self.setting(name):
            self.database.run_many("INSERT OR REPLACE INTO settings VALUES (?, ?)", [(name, to_json(value))])

    def systems(self) -> list[System]:
        """In the order in which they were added."""
        rows = self.database.run("SELECT name, added, origin FROM systems ORDER BY id")
        return [System(name, datetime.fromisoformat(time), json.loads(origin)) for name, time, origin in rows]

    def find_system(self, name: str) -> System | None:
        """The system of this name, in any letter case."""
        wanted = clean_name(name, "system").casefold()
        return next((system for system in self.systems() if system.name.casefold() == wanted), None)

    def select_systems(self, names: Iterable[str] = ()) -> list[System]:
        """The named systems, or all of them if none is named."""
        chosen = {}
        for name in names:
            system = self.find_system(name)
            if system is None:
                known = ", ".join(system.name for system in self.systems()) or "none"
                raise UserError(f"{self.path} has no system '{name}'; it has {known}")
            chosen[system.name] = system
        return list(chosen.values()) or self.systems()

    def free_system_name(self, name: str) -> str:
        """`name` as it will be stored, provided that no system has it."""
        if taken := self.find_system(name):
            raise UserError(f"the study already has a system '{taken.name}'; choose another name")
        return clean_name(name, "system")

    def add_system(
        self,
        name: str,
        origin: Mapping[str, Any],
        outputs: Mapping[int, Output],
        added: datetime | None = None,
    ) -> str:
        """Store a system with its outputs by segment number. Returns its name."""
        with self.database.transaction():
            name = self.free_system_name(name)
            self.database.run(
                "INSERT INTO systems (name, added, origin) VALUES (?, ?, ?)",
                [name, to_timestamp(added or datetime.now(UTC)), to_json(origin)],
            )
            self.add_outputs(name, outputs)
        return name

    def add_outputs(self, system: str, outputs: Mapping[int, Output]) -> None:
        identifier = self.database.value("SELECT id FROM systems WHERE name = ?", [system])
        self.database.run_many(
            "INSERT INTO outputs VALUES (?, ?, ?, ?)",
            (
                (identifier, number, output.text, to_json(output.links) if output.links else None)
                for number, output in outputs.items()
            ),
        )

    def outputs(self, system: str) -> dict[int, Output]:
        """By segment number, in order. A system need not cover every segment."""
        rows = self.database.run(
            "SELECT segment, text, links FROM outputs JOIN systems ON id = system "
            "WHERE name = ? ORDER BY segment",
            [system],
        )
        return {number: _output(text, links) for number, text, links in rows}

    def outputs_of_segment(self, number: int) -> dict[str, Output]:
        """By system name."""
        rows = self.database.run(
            "SELECT name, text, links FROM systems CROSS JOIN outputs ON system = id "
            "WHERE segment = ? ORDER BY id",
            [number],
        )
        return {name: _output(text, links) for name, text, links in rows}

    def scores(self, system: str) -> dict[str, dict[int, float]]:
        """The scores that other tools gave this system: by metric, then by segment number."""
        rows = self.database.run(
            "SELECT metric, segment, value FROM scores JOIN systems ON id = system WHERE name = ?", [system]
        )
        scores: dict[str, dict[int, float]] = {}
        for metric, number, value in rows:
            scores.setdefault(metric, {})[number] = value
        return scores

    def put_scores(self, system: str, metric: str, values: Mapping[int, float]) -> None:
        self.database.run_many(
            f"INSERT OR REPLACE INTO scores VALUES ({SYSTEM_ID}, ?, ?, ?)",
            ((system, number, metric, value) for number, value in values.items()),
        )

    def glossary(self) -> list[tuple[str, tuple[str, ...]]]:
        """Each source term with its accepted translations."""
        rows = self.database.run("SELECT source, targets FROM glossary ORDER BY source")
        return [(source, tuple(json.loads(targets))) for source, targets in rows]

    def set_glossary(self, terms: Iterable[tuple[str, Iterable[str]]]) -> None:
        """Replace the glossary. A term that is listed twice gets the translations of both entries."""
        merged: dict[str, dict[str, None]] = {}
        for source, targets in terms:
            merged.setdefault(source, {}).update(dict.fromkeys(targets))
        with self.database.transaction():
            self.database.run("DELETE FROM glossary")
            rows = ((source, to_json(list(targets))) for source, targets in merged.items())
            self.database.run_many("INSERT INTO glossary VALUES (?, ?)", rows)

    def assignments(self) -> dict[str, set[int]]:
        """The segment numbers of each judge who has been given a share."""
        shares: dict[str, set[int]] = {}
        for judge, number in self.database.run("SELECT judge, segment FROM assignments"):
            shares.setdefault(judge, set()).add(number)
        return shares

    def originals(self) -> list[Original]:
        rows = self.database.run("SELECT name, content, segments, system FROM originals ORDER BY rowid")
        return [Original(name, content, tuple(json.loads(it)), system) for name, content, it, system in rows]

    def add_original(self, original: Original) -> None:
        """Keep the file, unless the study has it already."""
        self.database.run(
            "INSERT INTO originals SELECT :name, :content, :segments, :system WHERE NOT EXISTS "
            "(SELECT 1 FROM originals WHERE content = :content AND system IS :system)",
            original._asdict() | {"segments": to_json(original.segments)},
        )


def _check_free(path: Path) -> None:
    if path.exists():
        raise UserError(f"{path} already exists; choose another name, or extend it with 'workbench add'")
    if not path.parent.is_dir():
        raise UserError(f"{path.parent}: no such folder; make it first")
    if (journal := Path(f"{path}-journal")).exists():
        raise UserError(f"{journal} is part of an earlier study; move it to that study, or delete it")


def _close_after(error: BaseException | None, database: Database) -> None:
    """A value that makes no sense comes of a bug or of damage, and only the file can tell which."""
    with closing(database):
        if isinstance(error, _NONSENSE):
            from workbench.study.health import is_sound

            if not is_sound(database):
                raise UserError(f"{database.path}: {DAMAGED}") from None


def _segment(row: Any) -> Segment:
    number, source, references, document, domain = row
    return Segment(number, source, tuple(json.loads(references)), document, domain)


def _output(text: str, links: str | None) -> Output:
    if links is None:
        return Output(text)
    return Output(text, tuple((tuple(source), tuple(target)) for source, target in json.loads(links)))
