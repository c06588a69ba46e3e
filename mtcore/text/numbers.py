"""Writing a number as the target language does."""

import re

from mtcore.text.languages import LanguagePair, base_language

_DECIMAL_POINT = {"ar", "bn", "cy", "en", "ga", "he", "hi", "ja", "ko", "ms", "mt", "ta", "th", "ur", "zh"}
_WITH_POINT = re.compile(r"(\d{1,3}(,\d{3})+|\d+)(\.\d+)?")
_SWAP = str.maketrans(".,", ",.")


def localize_number(word: str, languages: LanguagePair) -> str:
    """German `1.234,5` as English `1,234.5`. Dates, versions and other words stay as they are."""
    if not word[0].isdigit():
        return word
    source, target = (base_language(language) in _DECIMAL_POINT for language in languages)
    swapped = word.translate(_SWAP)
    return swapped if source != target and _WITH_POINT.fullmatch(word if source else swapped) else word
