"""Word aligners that learn from gold links, on top of the unsupervised one."""

from mtcore.align.supervised.methods import DEFAULT_METHOD, METHODS
from mtcore.align.supervised.model import Annotated, SupervisedAligner, train

__all__ = ["DEFAULT_METHOD", "METHODS", "Annotated", "SupervisedAligner", "train"]
