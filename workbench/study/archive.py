"""All that a study holds besides its records. With them, it makes the same study again."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from mtcore.base.errors import UserError
from workbench.records import System
from workbench.study.categories import FORMER_NAMES
from workbench.study.causes import Cause, read_causes, write_causes
from workbench.study.database import to_json
from workbench.study.options import SCREEN, Options
from workbench.study.sampling import PLAN, Plan, put_assignments
from workbench.study.study import Settings, Study
from workbench.taxonomy import Category, Taxonomy

_SETTINGS: dict[str, Any] = {SCREEN: Options, PLAN: Plan | None, FORMER_NAMES: dict[str, str]}


@dataclass(frozen=True)
class Archive:
    settings: Settings
    taxonomy: Taxonomy
    systems: tuple[System, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """The further rows of the settings table."""
    sample: tuple[int, ...] = ()
    """The drawn segments, if the study has a sample."""
    ranks: Mapping[int, str] = field(default_factory=dict)
    """Where they no longer follow from the seed. As text, since JSON tools round long numbers."""
    assignments: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    glossary: tuple[tuple[str, tuple[str, ...]], ...] = ()
    causes: tuple[tuple[str, str, Cause], ...] = ()
    """Each after its two digests."""


def check_settings(settings: Mapping[str, Any]) -> None:
    for name in settings.keys() & _SETTINGS.keys():
        try:
            read = msgspec.convert(settings[name], _SETTINGS[name])
        except msgspec.ValidationError as error:
            raise UserError(f"its setting '{name}' is damaged ({error}); export the study again") from None
        if unknown := (settings[name] or {}).keys() - (msgspec.to_builtins(read) or {}).keys():
            raise UserError(f"its setting '{name}' has no '{min(unknown)}'; export the study again")


def archive_of(study: Study) -> Archive:
    rows = study.database.run("SELECT * FROM settings WHERE name NOT IN ('study', 'taxonomy') ORDER BY name")
    ranks = dict(study.database.run("SELECT number, rank FROM segments"))
    return Archive(
        study.settings,
        study.taxonomy,
        tuple(study.systems()),
        {name: json.loads(value) for name, value in rows},
        () if study.settings.sample is None else tuple(sorted(study.sample())),
        {it.number: str(ranks[it.number]) for it in study.segments() if ranks[it.number] != study.rank(it)},
        {judge: tuple(sorted(numbers)) for judge, numbers in study.assignments().items()},
        tuple(study.glossary()),
        tuple((str(model), str(error), cause) for (model, error), cause in read_causes(study).items()),
    )


def join_categories(study: Study, theirs: Taxonomy, conflicts: list[str]) -> dict[str, str]:
    """Add the categories that the study lacks. Returns the study's name for each of theirs."""
    names = {}
    for category in theirs.categories:
        ours = study.taxonomy.by_id.get(category.id) or study.taxonomy.find(category.name)
        if ours is None:
            _adopt(study, category, [name for name, ids in theirs.groups.items() if category.id in ids])
        elif ours.id == category.id and ours.name != category.name:
            conflicts.append(f"the category '{ours.name}' is '{category.name}' there; its name here stays")
        names[category.name] = (ours or category).name
    return names


def _adopt(study: Study, category: Category, groups: list[str]) -> None:
    head = study.setting("taxonomy")
    for group in groups:
        head["groups"].setdefault(group, []).append(category.id)
    is_taken = any(it.key == category.key for it in study.taxonomy.categories)
    study.put_setting("taxonomy", head)
    study.categories.add(replace(category, key=None) if is_taken else category)


def restore(study: Study, archive: Archive, conflicts: list[str], *, is_new: bool) -> None:
    """Join the sample, assignments, glossary, causes and settings to the study's. Its segments are in."""
    check_settings(archive.options)
    _join_sample(study, archive, is_new)
    _join_assignments(study, archive)
    if not set(archive.glossary) <= set(study.glossary()):
        study.set_glossary([*study.glossary(), *archive.glossary])
    causes = {(_digest(model), _digest(error)): cause for model, error, cause in archive.causes}
    write_causes(study, {key: causes[key] for key in sorted(causes.keys() - read_causes(study).keys())})
    for name, value in archive.options.items():
        ours = study.setting(name)
        if ours is None:
            study.put_setting(name, value)
        elif name == PLAN:
            continue
        elif isinstance(ours, dict) and isinstance(value, dict) and ours | value == value | ours:
            study.put_setting(name, ours | value)
        elif ours != value:
            conflicts.append(f"the setting '{name}' is {to_json(value)} there; {to_json(ours)} stays")


def _join_sample(study: Study, archive: Archive, is_new: bool) -> None:
    database, sizes = study.database, (study.settings.sample, archive.settings.sample)
    if is_new:
        numbers = [number for (number,) in database.run("SELECT number FROM segments")]
        ranks = [(_digest(archive.ranks[it]), it) for it in numbers if it in archive.ranks]
        database.run_many("UPDATE segments SET rank = ? WHERE number = ?", ranks)
        database.run("UPDATE segments SET sampled = FALSE")
    study.set_sample_size(None if None in sizes else max(size or 0 for size in sizes))
    database.run(
        "UPDATE segments SET sampled = TRUE WHERE NOT sampled AND number IN (SELECT value FROM json_each(?))",
        [to_json(archive.sample)],
    )
    study.fill_sample()


def _digest(text: str) -> int:
    if not (text.removeprefix("-").isdecimal() and len(text) <= 20 and -(2**63) <= int(text) < 2**63):
        raise UserError(f"'{text[:40]}' is no digest; export the study again")
    return int(text)


def _join_assignments(study: Study, archive: Archive) -> None:
    """The later `assign` holds."""
    ours, theirs = study.setting(PLAN) or {}, archive.options.get(PLAN) or {}
    if theirs.get("time", "") < ours.get("time", ""):
        return
    shares = study.assignments() if theirs == ours else {}
    present = {number for (number,) in study.database.run("SELECT number FROM segments")}
    for judge, numbers in archive.assignments.items():
        shares.setdefault(judge, set()).update(present.intersection(numbers))
    study.put_setting(PLAN, theirs or None)
    put_assignments(study, shares)
