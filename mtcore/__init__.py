"""A syntax-based translation engine whose every decision can be opened up.

The names here are public, as docs/python.md describes them. Each is imported on first use, so that the
command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mtcore.base.errors import UserError
    from mtcore.explain.explainer import Explainer
    from mtcore.pipeline.fixes import Fix
    from mtcore.pipeline.model import Model
    from mtcore.pipeline.translator import Translator

__version__ = "0.1.0"
__all__ = ["Explainer", "Fix", "Model", "Translator", "UserError"]

_HOMES = {
    "Explainer": "explain.explainer",
    "Fix": "pipeline.fixes",
    "Model": "pipeline.model",
    "Translator": "pipeline.translator",
    "UserError": "base.errors",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'mtcore' has no attribute '{name}'")
    return getattr(import_module(f"mtcore.{_HOMES[name]}"), name)
