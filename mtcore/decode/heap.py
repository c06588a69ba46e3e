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


@inline
def admit(worst: Array, size: int, merit: float, floor: float, beam: float) -> tuple[int, int, float]:
    """Admit an item above the floor to the best `len(worst)`, of which the heap has the worst on top.

    Returns the place for the item in its owner's array, the new size, and the floor for later items.
    """
    if size < len(worst):
        room = size
        size = push(worst, size, -merit, room)
    else:
        room = worst[0].item
        replace_top(worst, size, -merit, room)
    floor = max(floor, merit - beam)
    return room, size, max(floor, -worst[0].priority) if size == len(worst) else floor
