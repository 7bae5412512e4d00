"""Small pieces of the sentences that users read."""

import math
import re
import unicodedata
from collections.abc import Sequence


def quoted(name: object) -> str:
    return f"“{' '.join(str(name).splitlines())}”"


def listed(names: Sequence[object], most: int = 8) -> str:
    """“a”, “b” and “c”, cut short when there are many."""
    shown = [quoted(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return joined(shown)


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def figure(value: float, digits: int = 3) -> str:
    """A number to a few significant digits, with no exponent in the everyday range."""
    if not math.isfinite(value):
        return "–"
    if value == 0 or not 1e-4 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def percentage(share: float) -> str:
    """To one decimal, and never rounded up to a perfect score."""
    if not math.isfinite(share):
        return "–"
    return f"{min(share, 0.999) if share < 1 - 1e-9 else share:,.1%}"


def words_of(name: str) -> str:
    """Both customerID and customer_id give: customer id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+°?", spaced)).lower()


def width_of(text: str) -> int:
    """In the cells of a terminal, where a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def printable(text: str) -> str:
    """Without the control characters, other than line breaks, with which a cell could command a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
