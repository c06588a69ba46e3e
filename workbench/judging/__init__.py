"""A judge at work, with no user interface: the queue, the output in hand, and keeping it safe."""
