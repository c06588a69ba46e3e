"""A binary max-heap in a record array. Its owner keeps the size."""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.kernels import inline

ENTRY = np.dtype([("priority", "f4"), ("item", "i4")])


@inline
def push(heap: Array, size: int, priority: float, item: int) -> int:
    """Returns the new size."""
    place = size
    while place > 0 and heap[(place - 1) >> 1].priority < priority:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place].priority, heap[place].item = priority, item
    return size + 1


@inline
def replace_top(heap: Array, size: int, priority: float, item: int) -> None:
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and heap[child + 1].priority > heap[child].priority
        if heap[child].priority <= priority:
            break
        heap[place] = heap[child]
        place = child
    heap[place].priority, heap[place].item = priority, item


@inline
def drop_top(heap: Array, size: int) -> int:
    """Returns the new size."""
    replace_top(heap, size - 1, heap[size - 1].priority, heap[size - 1].item)
    return size - 1
