"""Word links, and the parallel text that they belong to."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged

LINK = np.dtype([("source", "i2"), ("target", "i2")])
"""Two places, each counted from the start of its sentence."""


class Bitext(NamedTuple):
    """Word ids, one row for each sentence."""

    source: Ragged
    target: Ragged


def parse_links(line: str) -> list[tuple[int, int]]:
    """Read `0-0 2-1`."""
    return [(int(source), int(target)) for source, target in (link.split("-") for link in line.split())]


def format_links(links: Ragged, chances: Array | None = None) -> str:
    """A line of `0-0 2-1` for each row, or of `0-0:0.982 2-1:0.417` with a chance for each link."""
    # A corpus has millions of links but few distinct ones, so each is spelled once.
    columns = int(links.values["target"].max(initial=0)) + 1
    cells = links.values["source"].astype(np.int32) * columns + links.values["target"]
    distinct = np.flatnonzero(np.bincount(cells))
    spelled = np.array([f"{cell // columns}-{cell % columns}" for cell in distinct.tolist()], object)
    texts = spelled[np.searchsorted(distinct, cells)].tolist()
    if chances is not None:
        texts = [f"{text}:{chance:.3f}" for text, chance in zip(texts, chances.tolist(), strict=True)]
    return "".join(f"{' '.join(texts[start:end])}\n" for start, end in pairwise(links.offsets.tolist()))
