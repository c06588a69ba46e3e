"""The report as a screen, with its filters and breakdowns."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from mtcore.base.errors import UserError
from workbench.analysis.ledger import UNRATED, severity_of
from workbench.analysis.selection import Selection, parse_bound, parse_length
from workbench.analysis.tally import BREAKDOWNS
from workbench.judging.disguise import aliases, disguise
from workbench.judging.session import Session
from workbench.report.document import Document
from workbench.report.figures import Report
from workbench.study import Study
from workbench.tui.actions import STATISTICS, Action
from workbench.tui.dialogs import Menu, Prompt
from workbench.tui.reader import DocumentScreen
from workbench.tui.screen import Command


@dataclass(frozen=True)
class Query:
    systems: Mapping[str, str]
    """The real name behind each name that is shown."""
    selection: Selection = field(default_factory=Selection)
    by: tuple[str, ...] = ()
    topic_label: str | None = None

    @property
    def is_disguised(self) -> bool:
        return any(shown != real for shown, real in self.systems.items())

    def __call__(self, study: Study) -> Document:
        from workbench.report.layout import lay_out
        from workbench.report.value import Options, build_report

        if self.is_disguised:
            disguise(study, self.systems)
        selection = replace(self.selection, systems=self.selection.systems or list(self.systems))
        report = build_report(
            study, selection, Options(self.by, estimate=False, topic_label=self.topic_label)
        )
        return lay_out(replace(report, filters=self.selection.stated()))


class StatisticsScreen(DocumentScreen):
    mode = STATISTICS

    def __init__(self, session: Session, *, named: bool) -> None:
        names = {it: it for it in session.systems} if named else aliases(session.study, session.systems)
        self._query = self._shown = Query(names)
        self._session = session
        super().__init__("Statistics", self._query)

    def real_name(self, system: str) -> str:
        return self._shown.systems[system]

    def offers(self, action: Action) -> bool:
        return self._query.is_disguised if action.id == "reveal" else super().offers(action)

    def show(self, document: Document) -> None:
        self._shown, wanted = self._query, self.wanted
        super().show(document)
        if wanted == "Topics":  # A section, whose notes come first and may be all that it has.
            self.go_to((wanted,))
            if next(it for it in document.sections if it.title == wanted).tables():
                self.action_down()
                self.action_down()

    def refused(self, error: UserError) -> None:
        """A filter that the study has nothing for is dropped."""
        if self._query is not self._shown:
            self._query = self._shown
            self.follow(self._query)
        super().refused(error)

    def action_filter(self) -> Awaitable[None]:
        selection = self._query.selection
        asks: dict[str, Callable[[], object]] = {
            name: partial(self._choose, name)
            for name in ("systems", "judges", "documents", "domains", "severities")
        }
        asks["lengths"] = partial(self._type, "lengths", "Source words, such as 10-20 or 30-", parse_length)
        asks["scores"] = partial(self._type, "scores", "An imported score, such as comet<0.8", parse_bound)
        commands = [
            Command(name.capitalize(), ask, ", ".join(getattr(selection, name))[:40])
            for name, ask in asks.items()
        ]
        if selection.stated():
            commands.append(Command("No filter", partial(self._change, selection=Selection())))
        return self.app.push_screen(Menu("Filter by", commands))

    def action_break_down(self) -> Awaitable[None]:
        commands = [Command(it.capitalize(), partial(self._break_down, it)) for it in BREAKDOWNS]
        commands.append(Command("Topics peculiar to a category or severity", self._choose_label))
        commands.append(
            Command("The usual: all but document and topic", partial(self._change, by=(), topic_label=None))
        )
        return self.app.push_screen(Menu("Break down by", commands))

    async def action_reveal(self) -> None:
        def reveal() -> None:
            chosen = [self.real_name(it) for it in self._query.selection.systems]
            selection = replace(self._query.selection, systems=chosen)
            self._change(systems={it: it for it in self._session.systems}, selection=selection)

        if self._query.is_disguised:
            await self.workbench.panes.with_names(reveal)

    def _break_down(self, facet: str, label: str | None = None) -> None:
        self.wanted = "Topics" if facet == "topic" else f"By {facet}"
        self._change(by=(facet,), topic_label=label)

    def _choose_label(self) -> Awaitable[None]:
        systems = self._report.systems.values()
        kinds = [name for it in systems for name, size in (it.categories | it.groups).items() if size]
        labels = dict.fromkeys([*(it for it in self._values("severities") if it and it != UNRATED), *kinds])
        if not labels:
            raise UserError("no error is marked yet, so there is nothing to find topics for")
        commands = [Command(it, partial(self._break_down, "topic", it)) for it in labels]
        return self.app.push_screen(Menu("Topics peculiar to", commands))

    @property
    def _report(self) -> Report:
        if self.document is None:
            raise UserError("the study is still being read; try again in a moment")
        assert isinstance(self.document.data, Report)
        return self.document.data

    def _choose(self, name: str) -> Awaitable[None]:
        """Each choice adds a value to the filter, or takes it out again."""
        chosen = list(getattr(self._query.selection, name))

        def toggle(value: str) -> None:
            self._select(name, [it for it in chosen if it != value] if value in chosen else [*chosen, value])

        commands = [Command("Any", partial(self._select, name, ()))]
        values = dict.fromkeys(filter(None, self._values(name)))
        commands += [Command(it, partial(toggle, it), "chosen" * (it in chosen)) for it in values]
        return self.app.push_screen(Menu(name.capitalize(), commands))

    def _values(self, name: str) -> Iterable[str | None]:
        if name in ("systems", "judges"):
            return self._query.systems if name == "systems" else self._session.study.judgments.judges()
        ledger = self._report.evidence.ledger
        if name == "severities":
            verdicts = (
                it for entries in ledger.outputs.values() for entry in entries for it in entry.verdicts
            )
            return sorted(map(severity_of, {mark.severity for it in verdicts for mark in it.errors}))
        return (it.document if name == "documents" else it.domain for it in ledger.segments)

    def _type(self, name: str, example: str, check: Callable[[str], object]) -> Awaitable[None]:
        def select(typed: str) -> None:
            values = [it.strip() for it in typed.split(",") if it.strip()]
            for value in values:
                check(value)
            self._select(name, values)

        now = ", ".join(getattr(self._query.selection, name))
        return self.app.push_screen(Prompt(name.capitalize(), select, now, example))

    def _select(self, name: str, values: Iterable[str]) -> None:
        self._change(selection=replace(self._query.selection, **{name: tuple(values)}))

    def _change(self, **changes: Any) -> None:
        self._query = replace(self._query, **changes)
        self.follow(self._query)
