"""N-best lists as Moses writes them."""

from collections.abc import Mapping


def format_entry(number: int, text: str, features: Mapping[str, float], score: float) -> str:
    """Lines are numbered from 0. Bars in the text are escaped as Moses does it, to keep the fields apart."""
    values = " ".join(f"{'_'.join(name.split())}= {value:.6g}" for name, value in features.items())
    return f"{number} ||| {text.replace('|', '&#124;')} ||| {values} ||| {score:.6g}"
