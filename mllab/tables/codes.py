"""Codes and multiple-choice answers that are spelled like numbers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mllab.core.wording import listed
from mllab.tables.cells import GAPS, matches
from mllab.tables.numbers import FEW_LEVELS, LONGEST_EXACT

SAMPLED_ROWS, MOST_CODES = 200, 150
CHOICES = re.compile(r"[1-9]\d?(, ?[1-9]\d?)*")
CAN_MERGE = re.compile(r"\d+([.,]\d*[1-9]0*|E\d+)")  # 3.1 with 3.10, and 1E2 with 10E1
CODE_NAME = re.compile(
    r"(^| )(zip|(zip|post|postal|area)code|postal|plz|icd ?\d*|fips|naics|isco|version)$|(?<!of) code$|"
    r"postleitzahl|邮编|[代编編][码碼]$|版本$"
)


def lose_digits(texts: pa.Array) -> bool:
    """Whether strings of digits would lose something as numbers, such as leading zeros or last digits."""
    if matches(texts, r"^\d+-$|^$").all():  # age bands: 50-, 55-
        return True
    if matches(texts, r"^-|\d[.,]\d").any():
        return False
    digits = texts.filter(matches(texts, r"^\d+$"))
    lengths, padded = pc.utf8_length(digits).to_numpy(), matches(digits, r"^0\d")
    if padded.any() and (lengths[padded].min() <= lengths.min() or padded.mean() >= 0.2):
        return True
    return len(digits) > 0 and bool(np.median(lengths) > LONGEST_EXACT)


def spellings(cells: pa.ChunkedArray) -> list[str]:
    """The different values in a column's first rows, if they are few enough to be codes."""
    distinct = pc.unique(cells[:SAMPLED_ROWS])
    if len(distinct) <= FEW_LEVELS and len(cells) > SAMPLED_ROWS:  # a rarer spelling may come later
        distinct = pc.unique(cells[: SAMPLED_ROWS * 100])
    if len(distinct) > MOST_CODES:
        return []
    texts = (text.strip() for text in distinct.to_pylist() if text)
    return [text for text in texts if text.lower() not in GAPS]


def are_wells(texts: list[str]) -> bool:
    """Plate, row and column, as in 10E1: scientific notation has one digit before its E."""
    wells = all(re.fullmatch(r"\d+E\d+", text) for text in texts)
    return wells and any(text.index("E") > 1 for text in texts)


def are_choices(texts: list[str], decimal: str | None = None) -> bool:
    """Whether values such as 1,3 list the boxes that were ticked. They rise, and the same numbers recur.

    `decimal` is the mark that the file's other numbers have.
    """
    if not (ticked := _ticked(texts)):
        return False
    if any(len(boxes) > 2 for boxes in ticked) or any(", " in text for text in texts):
        return True
    pairs = [boxes for boxes in ticked if len(boxes) == 2]
    if decimal == "." and len({boxes[1] for boxes in pairs}) > 1 and len(pairs) < len(ticked):
        return True
    recurring = {boxes[1] for boxes in pairs} & {boxes[0] for boxes in ticked}
    rising = all(first < second for first, second in pairs)
    return decimal != "," and rising and len(pairs) > 2 and len(recurring) > 1


def doubt(texts: list[str]) -> str:
    """Why values that were read as numbers may be labels after all, if they may."""
    ticked = _ticked(texts)
    if any(len(boxes) == 1 for boxes in ticked) and len({boxes[1:] for boxes in ticked}) > 2:
        example = next(text for text in texts if "," in text)
        return f"values like {listed([example])} were read as decimal numbers, not as several answers."
    seen: dict[float, str] = {}
    for text in texts:
        if CAN_MERGE.fullmatch(text):
            twin = seen.setdefault(float(text.replace(",", ".")), text)
            if twin != text:
                return f"{listed([twin, text])} were read as the same number."
    return ""


def _ticked(texts: list[str]) -> list[tuple[int, ...]]:
    if not any("," in text for text in texts) or not all(map(CHOICES.fullmatch, texts)):
        return []
    ticked = [tuple(map(int, text.split(","))) for text in texts]
    return ticked if all(len(set(boxes)) == len(boxes) for boxes in ticked) else []
