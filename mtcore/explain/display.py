"""An explanation for the terminal. All text goes in as `Text`, so none of it is read as markup."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from mtcore.base.terminal import printable
from mtcore.explain.values import Example, Explanation, Part, Rule, Step


def show_explanation(found: Explanation, *, features: bool) -> Iterator[RenderableType]:
    """`features` lists each rule's."""
    yield _text(found.text, "bold")
    if diagnosis := found.diagnosis:
        yield _heading(diagnosis.verdict.capitalize())
        yield _text(diagnosis.summary)
        if diagnosis.blamed:
            yield _heading("Rules that made the changed words")
            yield from map(_rule, diagnosis.blamed)
        if diagnosis.decided_by:
            yield _heading("Target less output")
            yield _parts(diagnosis.decided_by)
        for step in diagnosis.derivations:
            yield _heading("Derivation of the target")
            yield _tree(step, features)
    for step in found.derivations:
        yield _heading("Derivation")
        yield _tree(step, features)
    yield _heading("Score")
    yield _parts(found.parts)
    yield _heading("Links")
    yield _links((found.source[slice(*first)], found.text[slice(*second)]) for first, second in found.links)
    if found.before_rescoring:
        yield _heading("Before rescoring")
        yield _text(found.before_rescoring)
    if found.runners_up:
        yield _heading("Runners-up")
        table = Table.grid(padding=(0, 2))
        table.add_column(justify="right", style="dim", no_wrap=True)
        for other in found.runners_up:
            table.add_row(f"{other.score - found.score:+.2f}", _text(other.text))
        yield table


def show_examples(rule: Rule, examples: Sequence[Example]) -> Iterator[RenderableType]:
    yield _rule(rule)
    for example in examples:
        yield _heading(example.corpus)
        for words, span in ((example.source, example.source_words), (example.target, example.target_words)):
            inside = range(*span or (0, 0))
            yield Text(" ").join(
                _text(word, "bold underline" * (at in inside)) for at, word in enumerate(words)
            )
        yield _links((example.source[i], example.target[j]) for i, j in example.links)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _heading(title: str) -> Text:
    return Text("\n") + _text(title, "bold cyan")


def _rule(rule: Rule) -> Text:
    slots = f" ← {' '.join(rule.slot_labels)}" if rule.slot_labels else ""
    sides = f"  {rule.source} → {rule.target}" if rule.source else ""
    about = f"  {rule.count:,}× {rule.id}" if rule.id else ""
    return Text.assemble(_text(rule.label + slots, "green"), _text(sides), _text(about, "dim"))


def _tree(step: Step, features: bool) -> Tree:
    label = _rule(step.rule).append(f"  {step.score:+.2f}", "yellow")
    if features:
        label.append("\n")
        label.append(_text(", ".join(f"{name} {value:.3g}" for name, value in step.features.items()), "dim"))
    tree = Tree(label)
    tree.children = [_tree(child, features) for child in step.children]
    return tree


def _parts(parts: Sequence[Part]) -> Table:
    table = Table("Feature", box=None, show_footer=True, pad_edge=False)
    table.add_column("Value", justify="right")
    table.add_column("Score", f"{sum(part.score for part in parts):+.2f}", justify="right")
    for part in parts:
        table.add_row(_text(part.name), f"{part.value:.2f}", f"{part.score:+.2f}")
    return table


def _links(pairs: Iterable[tuple[str, str]]) -> Text:
    return Text("  ").join(
        Text.assemble(_text(first), ("→", "dim"), _text(second)) for first, second in pairs
    )
