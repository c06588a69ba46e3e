"""A user's YAML file as nodes, which know their lines."""

from collections.abc import Iterable
from pathlib import Path

import yaml

from mtcore.base.errors import UserError
from mtcore.text.lines import split_lines
from mtcore.text.unpacking import read_bytes

MAX_BYTES, MAX_DEPTH, MAX_VALUES = 1_000_000, 100, 100_000


def read_yaml(path: Path) -> yaml.Node | None:
    """None for an empty file."""
    text = "\n".join(split_lines(read_bytes(path, MAX_BYTES), path))
    try:
        _check_size(path, yaml.parse(text, yaml.SafeLoader))
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
        _check_keys(path, root)
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # The last two come of a wrong escape.
        raise refusal(path, error) from None
    return root


def refusal(path: Path, error: Exception) -> UserError:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return UserError(f"{path}, line {error.problem_mark.line + 1}: not YAML: {error.problem}")
    return UserError(f"{path}: not YAML: {str(error).splitlines()[0]}")


def _check_size(path: Path, events: Iterable[yaml.Event]) -> None:
    """An alias counts as all that it stands for, so that a few lines cannot grow to billions of values."""
    values = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MAX_VALUES  # An alias inside it would never end.
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.NodeEvent):
            values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH or values > MAX_VALUES:
            problem = f"over {MAX_DEPTH} levels or, with its aliases, {MAX_VALUES:,} values; simplify it"
            raise UserError(f"{path}: {problem}")


def _check_keys(path: Path, root: yaml.Node | None) -> None:
    """YAML forbids a key twice, but PyYAML would silently take the second."""
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                pending.append(value)
                if isinstance(key, yaml.ScalarNode):
                    if key.value in seen:
                        line = key.start_mark.line + 1
                        raise UserError(f"{path}, line {line}: '{key.value}' is given twice; keep one")
                    seen.add(key.value)
