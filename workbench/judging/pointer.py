"""A cursor that moves by words."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.records import Span


@dataclass
class Pointer:
    """It stands on one of `stops`, which are words or the places between them, or on a run of them."""

    stops: Sequence[Span]
    index: int = 0
    anchor: int | None = None

    @property
    def span(self) -> Span:
        first, last = sorted((self.index, self.index if self.anchor is None else self.anchor))
        return self.stops[first][0], self.stops[last][1]

    def move(self, steps: int, *, extend: bool = False) -> None:
        self._go(min(max(self.index + steps, 0), len(self.stops) - 1), extend)

    def seek(self, offset: int, *, extend: bool = False) -> None:
        """Go to the stop nearest to a character."""
        distances = [max(start - offset, offset - end + 1, 0) for start, end in self.stops]
        self._go(distances.index(min(distances)), extend)

    def _go(self, index: int, extend: bool) -> None:
        if not extend or self.stops[0][0] == self.stops[0][1]:
            self.anchor = None
        elif self.anchor is None:
            self.anchor = self.index
        self.index = index
