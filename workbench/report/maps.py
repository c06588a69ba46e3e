"""The geometry of a map, in the units of its picture."""

from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from workbench.report.document import Dot, Map

WIDTH, HEIGHT = 1000, 620
_MARGIN = 40
_LETTER, _LINE = 7, 16
_INK = 0.04  # The share of the picture that the dots cover.
_SMALLEST, _LARGEST = 3.5, 16


class Drawing(NamedTuple):
    circles: list[tuple[Dot, float, float, float, float | None]]
    """Each dot with its centre, its radius, and how bad its value is from 0 to 1. Small ones lie on top."""
    names: list[tuple[str, float, float]]
    scale: tuple[float, float] | None
    """The values of the mildest colour and of the gravest. A few outliers lie beyond them."""


def draw(plane: Map) -> Drawing:
    dots = sorted(plane.dots, key=lambda it: -it.size)
    centres = _MARGIN + np.array([it[:2] for it in dots]) * [WIDTH - 2 * _MARGIN, HEIGHT - 2 * _MARGIN]
    sizes = np.array([it.size for it in dots])
    radii = np.sqrt(_INK * WIDTH * HEIGHT / np.pi * sizes / sizes.sum()).clip(_SMALLEST, _LARGEST)
    scale = None
    if values := [it.value for it in dots if it.value is not None]:
        low, high = np.percentile(values, [5, 95]).tolist()
        high = high if high > low else max(values)
        scale = (low, high) if plane.higher_is_worse else (high, low)

    def heat(value: float | None) -> float | None:
        if value is None or scale is None:
            return None
        return round(min(1, max(0, (value - scale[0]) / (scale[1] - scale[0] or 1))), 2)

    shapes = np.column_stack([centres, radii]).round(1).tolist()
    circles = [(dot, x, y, radius, heat(dot.value)) for dot, (x, y, radius) in zip(dots, shapes, strict=True)]
    return Drawing(circles, _names([it.group for it in dots], centres), scale)


def _names(groups: list[str], centres: np.ndarray) -> list[tuple[str, float, float]]:
    """Each stands at its group's most central dot, or as far below as it takes to clear the others."""
    placed: list[tuple[str, float, float]] = []
    for group in dict.fromkeys(groups):
        own = centres[[it == group for it in groups]]
        x, y = own[np.linalg.norm(own[:, None] - own, axis=2).sum(axis=1).argmin()].round().tolist()
        half = cell_len(group) * _LETTER / 2
        x, y = min(max(x, half), WIDTH - half), y - _LINE
        while any(
            abs(y - top) < _LINE and abs(x - middle) < half + cell_len(other) * _LETTER / 2
            for other, middle, top in placed
        ):
            y += _LINE
        placed.append((group, x, y))
    return placed
