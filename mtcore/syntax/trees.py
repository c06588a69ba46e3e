"""Constituent trees: as objects, and as flat arrays for a whole corpus."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Ragged

NO_LABEL = 0
"""The label of a phrase that is not a constituent."""
MAX_LABELS = 250
NODE = np.dtype([("label", "u1"), ("start", "u1"), ("end", "u1"), ("head", "u1")])
"""A constituent over the words `start:end`. A sentence's nodes are in post-order, which gives the nesting."""


class Tree(NamedTuple):
    label: str
    start: int
    end: int
    head: int
    children: Sequence["Tree"] = ()

    def post_order(self) -> Iterator["Tree"]:
        pending, nodes = [self], []
        while pending:
            nodes.append(pending.pop())
            pending += nodes[-1].children
        return reversed(nodes)


def flatten(trees: Iterable[Tree | None], known: Sequence[str] = ("X",)) -> tuple[Ragged, list[str]]:
    """One row of NODE records for each tree, and the labels' names, which start with the `known`."""
    labels = {name: number for number, name in enumerate(known)}

    def label_id(name: str) -> int:
        return (
            labels.setdefault(name, len(labels)) if len(labels) < MAX_LABELS else labels.get(name, NO_LABEL)
        )

    rows = [
        bytes(
            field
            for node in (tree.post_order() if tree else ())
            for field in (label_id(node.label), *node[1:4])
        )
        for tree in trees
    ]
    offsets = np.cumsum([0, *map(len, rows)]) // NODE.itemsize
    return Ragged(np.frombuffer(bytearray().join(rows), NODE), offsets), list(labels)
