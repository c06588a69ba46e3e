"""The inline tags of XLIFF and TMX, which a post-edit must keep."""

from collections import Counter

from mtcore.base.errors import UserError
from workbench.records import PLACEHOLDER


def lacking(source: str, post_edit: str) -> list[str]:
    """The tags of the source that the post-edit does not have."""
    return list((_tags(source) - _tags(post_edit)).elements())


def check_placeholders(source: str, mt: str, post_edit: str) -> None:
    """A post-edit may mend the translation's tags towards the source's, and no more."""
    wanted, given, present = _tags(source), _tags(mt), _tags(post_edit)
    if lost := (wanted & given) - present:
        raise UserError(f"the post-edit has lost the inline tag {next(iter(lost))}; put it back")
    if wanted and (spare := present - (wanted | given)):
        raise UserError(f"the post-edit has one {next(iter(spare))} too many; cut it with ctrl+x")


def _tags(text: str) -> Counter[str]:
    return Counter(PLACEHOLDER.findall(text))
