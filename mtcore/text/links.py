"""Word links, and the parallel text that they belong to."""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Ragged

LINK = np.dtype([("source", "i2"), ("target", "i2")])
"""Two places, each counted from the start of its sentence."""


class Bitext(NamedTuple):
    """Word ids, one row for each sentence."""

    source: Ragged
    target: Ragged


def parse_links(line: str) -> list[tuple[int, int]]:
    """Read `0-0 2-1`."""
    return [(int(source), int(target)) for source, target in (link.split("-") for link in line.split())]
