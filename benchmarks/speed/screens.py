"""The keys that lead to each screen, and a judge at work on the first one."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from speed.processes import Usage
from speed.terminal import DOWN, ENTER, ESCAPE, F1, PAGE_DOWN, TAB, WORD_RIGHT, Terminal, alt, ctrl

_TYPING_SECONDS, _SETTLED_SECONDS = 0.12, 0.6
_PRESSES, _SEGMENTS = 5, 5


class Visit(NamedTuple):
    screen: str
    """Its class."""
    keys: list[str]
    """From the judging screen. The last is timed."""
    text: str
    """Shows that it is there."""
    key: str = DOWN
    """What is pressed on it again and again."""
    reads_all: bool = False
    """Whether opening it has to read the whole study."""
    study: str = "warm.db"


_STATISTICS = [ctrl("s"), DOWN * 3]
VISITS = [
    Visit("Help", [F1], "esc closes"),
    Visit("Menu", [ctrl("p")], "Commands"),
    Visit("Prompt", [ctrl("g")], "esc closes", "1"),
    Visit("ListScreen", [ctrl("f")], "Status", PAGE_DOWN, reads_all=True),
    Visit("PreferScreen", [alt("p")], "Which is better?", "1"),
    Visit("StatisticsScreen", _STATISTICS[:1], "Errors", reads_all=True),
    Visit("ExamplesScreen", [*_STATISTICS, ENTER], "judged by", reads_all=True),
    Visit("RevisionScreen", [*_STATISTICS, ENTER, ENTER], "Post-edit", WORD_RIGHT),
    Visit("SettleScreen", [alt("s")], "open", PAGE_DOWN, reads_all=True),
    Visit("Question", [alt("c")], "Name the systems?"),
    Visit("DocumentScreen", [alt("c"), DOWN + ENTER, ENTER, ENTER], "Verdict", reads_all=True),
    Visit(
        "RegenerationScreen", [alt("r"), ENTER, "cat" + ENTER, ENTER], "is in the study", "", reads_all=True
    ),
    Visit("CauseScreen", ["very ", alt("e")], "Asked for", study="caused.db"),
]

_BY_SCREEN = {it.screen: it for it in VISITS}
COMMANDS = {
    "workbench annotate warm.db --judge chi": Visit("JudgingScreen", [], "Post-edit"),
    "workbench stats warm.db --judge ana": _BY_SCREEN["StatisticsScreen"],
    "workbench settle warm.db --judge ana": _BY_SCREEN["SettleScreen"],
    "workbench prefer warm.db --judge ana": _BY_SCREEN["PreferScreen"],
}
"""The commands that open a screen."""


def open_with(line: str, folder: Path, size: tuple[int, int]) -> Usage:
    with Terminal(line, folder, size) as terminal:
        return terminal.opening(COMMANDS[line].text)


def annotate(study: str) -> str:
    return f"workbench annotate {study} --judge chi"


def visit_all(
    visits: list[Visit], folder: Path, size: tuple[int, int]
) -> Iterator[tuple[Visit, Usage, Usage | None]]:
    """The opening of each, and the median key on it. They share a study, and go in their order."""
    with Terminal(annotate(visits[0].study), folder, size) as terminal:
        terminal.opening("Post-edit")
        terminal.work()
        for visit in visits:
            for keys in visit.keys[:-1]:
                terminal.work(keys)
            opening = terminal.work(visit.keys[-1], visit.text)
            presses = [terminal.work(visit.key) for _ in range(_PRESSES if visit.key else 0)]
            yield visit, opening, Usage(*map(median, zip(*presses, strict=True))) if presses else None
            for _ in visit.keys:
                terminal.work(ESCAPE)


def judge(folder: Path, size: tuple[int, int]) -> dict[str, Usage]:
    """The 95th percentiles of a judge who types as fast as people do."""
    times: defaultdict[str, list[Usage | None]] = defaultdict(list)
    with Terminal(annotate("warm.db"), folder, size) as terminal:
        terminal.opening("Post-edit")
        terminal.work()
        terminal.work("very ", "as suggested")
        terminal.work(ctrl("r"))
        for _ in range(_SEGMENTS):
            for word in ("quickly", "bright"):
                times["a move"] += [terminal.frame(WORD_RIGHT, _TYPING_SECONDS) for _ in range(3)]
                terminal.frame(" ", _TYPING_SECONDS)
                for end in range(1, len(word)):
                    times["a letter"].append(terminal.until(word[end - 1], f" {word[:end]}"))
                    terminal.pause(_TYPING_SECONDS)
                times["a suggestion"].append(terminal.work(word[-1]))
            for key in (TAB, DOWN, "w", "n", ENTER):
                times["a key that retags"].append(terminal.frame(key, 0.03))
                terminal.pause(_TYPING_SECONDS)
            times["confirming"].append(terminal.frame(ENTER, _SETTLED_SECONDS))
    return {name: Usage(*np.percentile([*filter(None, it)], 95, axis=0)) for name, it in times.items()}
