"""Models that choose among the best translations."""
