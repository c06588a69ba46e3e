"""Post-edits as training data: two files of lines that run in step."""

from collections.abc import Sequence
from pathlib import Path

from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import write_lines
from workbench.analysis.carry.fates import is_fully_edited
from workbench.records import BAD_SOURCE, PLACEHOLDER, Judgment

Pair = tuple[str, str]


def teaches(judgment: Judgment, post_edit: str) -> bool:
    """Not if the source is bad, or an error was only marked and so is still there."""
    is_sound = bool(post_edit.strip()) and BAD_SOURCE not in judgment.extra.get("flags", ())
    return is_sound and is_fully_edited(judgment.mt, post_edit, judgment.errors)


def without_tags(pair: Pair) -> Pair:
    return PLACEHOLDER.sub("", pair[0]), PLACEHOLDER.sub("", pair[1])


def write(pairs: Sequence[Pair], prefix: Path, languages: LanguagePair) -> list[Path]:
    """The user names neither file, so one that exists may well be the test set, and is spared."""
    paths = [Path(f"{prefix}.{language}") for language in languages]
    if paths[0] == paths[1]:
        raise UserError(f"both sides would go to {paths[0]}; export the post-edits with --format text")
    for path in paths:
        if path.exists():
            raise UserError(f"{path} already exists; delete it, or choose another prefix")
    for path, side in zip(paths, zip(*pairs, strict=True), strict=True):
        write_lines(path, (" ".join(text.split()) for text in side))
    return paths
