"""Numbers as people write them."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mllab.tables.cells import GAPS, LETTER, Texts, among, flags, matches, trimmed

CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|CNY|RMB|JPY|PLN|Rs\.?) ?)"
PARTS = (
    rf"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<currency>{CURRENCY}?) ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>(?:[eE][-+]?\d+)?)"
    rf"(?P<scale>(?: ?[万亿])?)(?P<unit>(?: ?(?:[$%]|{LETTER})(?:[/.]|{LETTER})*[23]?)?)(?P<close>[-)]?)$"
)
# Any word after a space can be a unit. Without the space, "3A" and "2nd" are labels.
ATTACHED_UNIT = (
    r"^( .*|\p{Sc}|[%‰]|°[CF]?|[kmμ]?g|[kcmμ]?m[23]?|m?l|m?s|h|min|lbs?|k?Wh?|km/h|mph|[kKMG]B|cc|hp|zł|Kč|kr"
    r"|[元円岁歳天个人次件米克斤吨度分秒]|公斤|千克|厘米|公里|平米|平方米|小时|分钟|元/.*)$"
)
# Eurostat's letters, as in "11.5 p" and ": c"; stars; and footnote marks in brackets.
FLAGGED = (
    r"^(?:([-+]?[\d., ]*\d|:)(?: +[bcdefinprsuz]{1,3}| +[EPR]| ?[*†‡]+| ?[(\[][a-zA-Z]{1,3}[)\]]| ?\[\d\d?\])"
    r"|([-+]?\d+[.,]\d+)[eprEPR])$"
)
DETECTION_LIMIT = r"^[<>≤≥]=? ?(-?[\d.,]*\d)$"
FEW_LEVELS = 8
DIGITS = {
    ".": r"^(\d*|[1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?$",
    ",": r"^(\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d*)?$",
}
PLAIN = {
    mark: re.compile(rf" *[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)? *", re.ASCII) for mark in ".,"
}
TWO_WAY = re.compile(r" *[-+]?[1-9]\d{0,2}[.,]\d{3} *")
LONGEST_EXACT = 15  # digits that a float always keeps


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray  # NaN where a text is no number
    decimal: str  # the mark that the column shows, or the preferred one
    clear: bool  # whether the column showed it
    two_way: str  # a value that the other mark would read differently
    unit: str
    percent: np.ndarray  # which texts have a percent sign


def parse_numbers(texts: pa.Array, preferred: str) -> Numbers:
    """Read trimmed texts. The preferred decimal mark counts only if the texts do not show theirs."""
    parts = pc.extract_regex(_normalised(texts), PARTS)
    part = {field.name: pc.struct_field(parts, field.name).fill_null("") for field in parts.type}
    digits = part["digits"]
    readable, unit = _with_one_unit(part, flags(parts.is_valid()))
    readable &= among(part["open"], "(") == among(part["close"], ")")
    fits = {mark: readable & matches(digits, pattern) for mark, pattern in DIGITS.items()}
    lead = int(fits["."].sum()) - int(fits[","].sum())
    decimal = preferred if lead == 0 else "." if lead > 0 else ","
    other = "," if decimal == "." else "."

    values = np.full(len(texts), np.nan)
    for mark, rows in ((decimal, fits[decimal]), (other, fits[other] & ~fits[decimal])):
        if rows.any():
            bare = pc.replace_substring_regex(digits.filter(rows), rf"[^\d{mark}]", "")
            bare = pc.binary_join_element_wise(bare, part["exponent"].filter(rows), "")
            values[rows] = pc.replace_substring(bare, ",", ".").cast(pa.float64()).to_numpy()
    negative = among(part["sign"], "-") | among(part["inner_sign"], "-") | among(part["close"], "-)")
    values[negative] *= -1
    for word, factor in (("万", 1e4), ("亿", 1e8)):
        scaled = among(part["scale"], [word, f" {word}"])
        values[scaled] = np.round(values[scaled] * factor, 6)
    values[matches(texts, r"(?i)^[-+−]?(inf|infinity|∞)$")] = np.inf
    two_way = np.flatnonzero(fits["."] & fits[","] & matches(digits, "[.,]"))
    example = texts[two_way[0]].as_py() if len(two_way) else ""
    return Numbers(values, decimal, lead != 0, example, unit, readable & among(part["unit"], ["%", " %"]))


def parse_plain(cells: pa.ChunkedArray, decimal: str, sure: bool) -> np.ndarray | None:
    """The quick way for bare numbers, which most columns hold. None if a cell needs a closer look."""
    head = [text for text in cells[:24].to_pylist() if text]
    numbers = [text for text in head if PLAIN[decimal].fullmatch(text)]
    if not numbers or any(text.strip().lower() not in GAPS for text in set(head).difference(numbers)):
        return None
    whole = all(text.strip(" -").isdecimal() for text in numbers)
    if not sure and all(TWO_WAY.fullmatch(text) or text.strip(" -").isdecimal() for text in numbers):
        return None
    if len(numbers) < len(head) or any(" " in text for text in numbers):
        cells = trimmed(cells)
        cells = pc.if_else(among(pc.utf8_lower(cells), GAPS), None, cells)
    if decimal == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        values = np.require(cells.cast(pa.float64()).to_numpy(), requirements="W")
    except pa.ArrowInvalid:
        return None
    if whole:
        padded = flags(pc.starts_with(cells, "0")) & (values >= 1)
        if padded.any() or (np.abs(values) >= 10.0**LONGEST_EXACT).any():
            return None
    return values


def likelier_decimal(texts: pa.Array, european: bool) -> str:
    if not european:
        return "."
    # Whatever writes 950 without decimals would not pad 1.2 to 1.200, so that mark groups thousands.
    for mark, other in (".,", ",."):
        if matches(texts, rf"\d[{mark}]\d{{3}}").any():
            grouped = matches(texts, rf"[{mark}]\d\d0\b").any() and matches(texts, r"^\d{1,3}$").any()
            return other if grouped else mark
    return "."


def both_readings(two_way: str, decimal: str) -> tuple[str, str]:
    """In words, how an ambiguous value reads with this decimal mark, and with the other."""
    mark = "," if "," in two_way else "."
    as_decimal, as_whole = f"1{mark}234 as a decimal number", f"1{mark}234 as 1234"
    return (as_decimal, as_whole) if mark == decimal else (as_whole, as_decimal)


def without_flags(texts: pa.Array, insist: bool) -> tuple[pa.Array, list[str]]:
    """Texts without the marks that statistical offices and laboratories put on a number, and those marks.

    Where no number stands bare, letters are units or part of a label.
    """
    flagged, limits = matches(texts, FLAGGED), matches(texts, DETECTION_LIMIT)
    if not (flagged.any() or limits.any()):
        return texts, []
    bare, marks = matches(texts, r"^[-+]?[\d.,]+$").sum(), []
    if flagged.any() and (insist or bare or matches(texts, r"\d[.,]\d+ [bep]$").any()):
        plain = pc.replace_substring_regex(texts, FLAGGED, r"\1\2")
        pairs = zip(*(column.filter(flagged)[:100].to_pylist() for column in (texts, plain)), strict=True)
        texts, marks = plain, [text[len(number) :].strip() for text, number in pairs]
    if limits.any() and (insist or bare > FEW_LEVELS):  # among a few values, <5 is a level
        marks += [text[0] for text in texts.filter(limits)[:100].to_pylist()]
        texts = pc.replace_substring_regex(texts, DETECTION_LIMIT, r"\1")
    return texts, sorted(set(marks))


def tightened(values: np.ndarray) -> np.ndarray:
    """int64 if every value is whole and present."""
    if values.dtype.kind == "f" and (values[:8] % 1 == 0).all() and np.abs(values).max(initial=0) < 2**53:
        whole = values.astype(np.int64)
        return whole if (whole == values).all() else values
    return values


def likely_stand_in(values: np.ndarray) -> int | None:
    """A round value such as -999 that lies far from all the others."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    for value, pattern in ((low, r"-(1|9+|[1-9]00+)"), (high, r"999+")):
        if not np.isfinite(value) or value % 1 or not re.fullmatch(pattern, str(int(value))):
            continue
        others = values[(values != value) & ~np.isnan(values)]
        if len(np.unique(others[:5000])) < (10 if abs(value) < 99 else 3):
            continue
        repeated = (values == value).sum() > 1 or "999" in str(value)
        floor = 0 if abs(value) < 99 else value / 2
        if repeated and (others.min() >= floor if value < 0 else others.max() < floor):
            return int(value)
    return None


def _normalised(texts: Texts) -> Texts:
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    signs = str.maketrans("−–’", "--'")
    return pa.array([unicodedata.normalize("NFKC", text).translate(signs) for text in texts.to_pylist()])


def _with_one_unit(part: dict[str, pa.Array], readable: np.ndarray) -> tuple[np.ndarray, str]:
    """Keep the cells with the column's usual unit or none: 5 kg and 300 g are not 5 and 300."""
    has_unit = ~among(part["unit"], [""])
    if has_unit.any():
        readable = readable & (~has_unit | matches(part["unit"], ATTACHED_UNIT))
    units = pc.binary_join_element_wise(trimmed(part["currency"]), trimmed(part["unit"]), "")
    marked = readable & ~among(units, [""])
    if not marked.any():
        return readable, ""
    tally = pc.value_counts(pc.utf8_lower(units.filter(marked)))
    usual = tally.field("values")[tally.field("counts").to_numpy().argmax()].as_py()
    same = among(pc.utf8_lower(units), [usual, usual + "s", usual.removesuffix("s")])
    return readable & (~marked | same), units.filter(same & marked)[0].as_py()
