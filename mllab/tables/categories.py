"""Labels: which spellings are one label, and which trained level a new one means."""

import re
import unicodedata
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd

from mllab.tables.cells import Distinct

TRUTHS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "wahr", "ja", "vrai", "oui", "是"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "falsch", "nein", "faux", "non", "否"], False),
}
LONGEST_SYMBOL = 12
GENOTYPE = re.compile(r"(([a-z])[/|]?\2)+")
INITIALS = set("mfwdhynjtuox")  # of sexes, and of yes and no in several languages


def folded(label: str) -> str:
    """What is left of a label without its case, spacing, letter width and final full stop."""
    return _tidied(label).casefold()


def _tidied(label: str) -> str:
    key = " ".join(unicodedata.normalize("NFKC", label).split())
    return key.rstrip(".。") or key


def _case_matters(tally: Counter[str]) -> bool:
    """Whether labels are symbols, as in AA, Aa and aa, rather than words that were typed carelessly."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for text, count in tally.items():
        if len(text) <= LONGEST_SYMBOL and " " not in text:
            groups[folded(text)][_tidied(text)] += count
    for key, spellings in groups.items():
        if len(spellings) < 2:
            continue
        irregular = [s for s in spellings if s not in (s.lower(), s.upper(), s.title(), s.capitalize())]
        if GENOTYPE.fullmatch(key) or (len(irregular) > 1 and not any(" " in text for text in tally)):
            return True
        # A slip is rare, where a and A as two levels are both common.
        common = min(spellings.values()) * 4 >= spellings.total() >= 8
        if len(key) == 1 and common and not set(groups) <= INITIALS:
            return True
    return False


def to_categorical(column: Distinct, blank: np.ndarray, exact: bool) -> tuple[pd.Categorical, list[str]]:
    """The labels, each in its commonest spelling, and the spellings that were replaced."""
    texts = column.texts.to_pylist()
    if not exact:  # macOS stores a letter and its accent apart
        texts = [unicodedata.normalize("NFC", text) for text in texts]
    tally: Counter[str] = Counter()
    for i in np.flatnonzero(~blank).tolist():
        tally[texts[i]] += column.counts[i]
    spelling: dict[str, str] = {}
    key = str if exact else _tidied if _case_matters(tally) else folded
    usual = {text: spelling.setdefault(key(text), text) for text, _ in tally.most_common()}
    levels = sorted(spelling.values())
    if all(level.isdecimal() for level in levels):
        levels.sort(key=len)
    replaced = [text for text, label in usual.items() if label != text]
    return from_labels([usual.get(text) for text in texts], levels, column.codes), replaced


def from_labels(labels: list[Any], levels: list[Any], codes: np.ndarray) -> pd.Categorical:
    """Spread one label per distinct value over the rows. None, like the code -1, is missing."""
    position = {level: i for i, level in enumerate(levels)}
    recoded = np.array([*(position.get(label, -1) for label in labels), -1], np.int32)
    return pd.Categorical.from_codes(recoded[codes], pd.Index(levels, dtype=None if levels else "str"))


def match_levels(texts: list[str], levels: list[Any], exact: bool) -> list[Any]:
    """The trained level that each text stands for, or the text itself if there is none."""
    found: dict[str, Any] = {str(level): level for level in levels}
    unknown = [text for text in texts if text not in found]
    cased = len({folded(text) for text in found}) < len(found)
    keys = [_as_number] if exact else [_tidied if cased else folded, _as_number]
    if {_as_truth(str(level)) for level in levels} == {True, False} and len(levels) == 2:
        keys.append(_as_truth)
    for key in keys:
        if unknown:
            by_key = {key(str(level)): level for level in reversed(levels)}
            by_key.pop(None, None)
            found |= {text: by_key[key(text)] for text in unknown if key(text) in by_key}
            unknown = [text for text in unknown if text not in found]
    return [found.get(text, text) for text in texts]


def _as_number(text: str) -> Any:
    parts = re.fullmatch(r"\+?(-?)0*(\d+)(?:[.,](\d*?)0*)?", text)
    return parts and parts.groups("")


def _as_truth(text: str) -> Any:
    return TRUTHS.get(folded(text))
