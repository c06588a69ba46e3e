"""A case's figures at three sizes, and what is wrong with them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from speed.processes import Usage

_TOLERANCE = 3  # Single runs on a busy machine differ twofold, and a square would show as ten.
_NOISE = {"cpu": 0.015, "megabytes": 5}
_SILENT_SECONDS = 2


class Row(NamedTuple):
    name: str
    grows: bool
    """Whether its job grows with the input."""
    usages: Sequence[Usage]
    holds: bool = False
    """Whether its process still holds what an earlier job read."""

    def flags(self, sizes: Sequence[int]) -> Iterator[str]:
        if (silence := max(it.silence for it in self.usages)) > _SILENT_SECONDS:
            yield f"silent for {silence:.0f} s"
        if len(self.usages) == len(sizes):
            for field, label in (("cpu", "time"), ("megabytes", "memory")):
                small, usual, large = (getattr(it, field) for it in self.usages)
                noise = max(_NOISE[field], small / 20)
                steps = (sizes[2] - sizes[0]) / (sizes[1] - sizes[0])
                grows = self.grows or (self.holds and field == "megabytes")
                due = small + steps * max(usual - small, noise) if grows else max(small, usual) + noise
                if large > _TOLERANCE * due:
                    yield f"{label} {large / due:.1f}× its due"

    def cells(self, sizes: Sequence[int]) -> list[str]:
        missing = [""] * (len(sizes) - len(self.usages))
        times, last = [_seconds(it.cpu) for it in self.usages], self.usages[-1]
        memory = f"{self.usages[0].megabytes:.0f}" + f" → {last.megabytes:.0f}" * (not missing)
        return [self.name, *times, *missing, _seconds(last.wall), memory, "; ".join(self.flags(sizes))]


def _seconds(value: float) -> str:
    return f"{value:.{3 if value < 0.1 else 2 if value < 10 else 1}f}"
