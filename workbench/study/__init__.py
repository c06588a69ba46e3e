"""A study: one SQLite file with its texts, its taxonomy and its judgments."""

from workbench.study.study import Settings, Study

__all__ = ["Settings", "Study"]
