"""Language pairs as users type them."""

import re
from typing import NamedTuple, Self

from mtcore.base.errors import UserError

_CODE = r"([a-z]{2,3})(?:_([a-z0-9]{2,4}))?"
_PAIR = re.compile(rf"{_CODE}-{_CODE}")


class LanguagePair(NamedTuple):
    source: str
    target: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `de-en`, in any letter case. A region or script follows an underscore: `en-zh_TW`."""
        match = _PAIR.fullmatch(text.strip().lower())
        if not match:
            raise UserError(f"'{text}' is not a language pair; give two codes, such as de-en or en-zh_TW")
        return cls(_code(*match.group(1, 2)), _code(*match.group(3, 4)))

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


def base_language(code: str) -> str:
    """`zh` for `zh_TW`."""
    return code.partition("_")[0]


def _code(language: str, variant: str | None) -> str:
    if variant is None:
        return language
    return f"{language}_{variant.title() if len(variant) == 4 else variant.upper()}"
