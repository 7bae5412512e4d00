"""One column's cells to typed values: as a given kind, or as the kind that fits."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mllab.core.table import Kind
from mllab.core.wording import counted, listed, quoted, words_of
from mllab.tables import categories, codes, dates, durations, identifiers, numbers, percentages
from mllab.tables.cells import BLANKS, GAPS, Cells, Distinct, among, matches, spread, trimmed
from mllab.tables.frames import as_text
from mllab.tables.options import DATE_ORDERS
from mllab.tables.remarks import Remark, excerpt

# Spares most labels the costly parsing: a number or date starts with a digit, a currency or a month or day.
MAY_BE_VALUE = re.compile(
    r"[^\w]*\d|PT?\d|[-+(]?([A-Z]{1,2}\$|[A-Z]{3}|Rs\.?) ?-?\d|\w{3,}\W+(\w+\W+){1,2}\d|\w{3,}\W+\d{4}$"
)
LARGE_COLUMN = 10_000_000  # bytes. Finding the distinct values of free text takes three copies of it.
FRACTIONS = Remark("percentages were read as fractions: 12% is 0.12.")


@dataclass(frozen=True)
class Style:
    """What settles a cell that could be read in two ways."""

    decimal: str | None = None
    date_order: str | None = None
    european: bool = False
    missing: tuple[str, ...] = ()
    exact_labels: bool = False
    durations: str | None = None  # in a column of them, what 5:30 stands for
    last_year: int | None = None  # the latest that a two-digit year can be


@dataclass
class Column:
    kind: Kind
    values: Any
    style: Style
    remarks: list[Remark] = field(default_factory=list)
    percent: bool = False  # whether its numbers had percent signs


def read_as(kind: Kind, cells: Cells, style: Style, name: str = "") -> Column:
    if isinstance(cells, pd.Series):
        if kind == "number" and cells.dtype.kind in "if":
            return _number_column(cells.to_numpy(), style)
        if kind == "date" and cells.dtype.kind == "M":
            return Column(kind, cells.to_numpy(), style)
        if kind == "date" and cells.dtype.kind in "if":
            return Column(kind, dates.from_numbers(_number_column(cells.to_numpy(), style).values), style)
        if kind == "category" and cells.dtype.kind != "M":
            return _own_levels(cells, style)
        if kind == "number" and cells.dtype == "category" and cells.cat.categories.dtype == bool:
            return _number_column(cells.astype("float64").to_numpy(), style)
        cells = as_text(cells)
    if kind in ("text", "id"):
        return _string_column(kind, cells, style)
    if kind == "number" and (column := _plain_numbers(cells, style)):
        return column
    distinct = Distinct.of(cells)
    if kind == "category":
        return _category_column(distinct, style)
    column = _numbers(distinct, style, True) if kind == "number" else _dates(distinct, style, True, name)
    assert column is not None
    return column


def infer(name: str, cells: Cells, style: Style) -> Column:
    if isinstance(cells, pd.Series):
        kinds: dict[str, Kind] = {"i": "number", "f": "number", "M": "date"}
        return read_as(kinds.get(cells.dtype.kind, "category"), cells, style)
    written = codes.spellings(cells)
    if codes.are_wells(written) or codes.are_choices(written, style.decimal):
        column = _category_column(Distinct.of(cells), style)
        text = f"values like {quoted(max(written, key=len))} were read as labels."
        column.remarks.append(Remark(text, "Read them as numbers", "kinds", "number"))
        return column
    column = _plain_numbers(cells, style) or _infer_from_text(name, cells, style)
    if column.kind == "number" and (doubt := codes.doubt(written)):
        column.remarks.append(Remark(doubt, "Read the column as labels", "kinds", "category"))
    return column


def _infer_from_text(name: str, cells: pa.ChunkedArray, style: Style) -> Column:
    if cells.nbytes > LARGE_COLUMN and _is_prose(cells):
        return _string_column("text", cells, style)
    distinct = Distinct.of(cells)
    filled = ~_blank(distinct, style)
    if not filled.any():
        return Column("number", np.full(len(cells), np.nan), style)
    sample = distinct.texts.take(spread(np.flatnonzero(filled), 100)).to_pylist()
    if sum(bool(MAY_BE_VALUE.match(text)) for text in sample) * 4 >= len(sample):
        trial = Distinct.of(pa.chunked_array([sample]))
        for read in (_numbers, partial(_dates, name=name)):
            # A long column is tried on a sample first, as most labels with digits are neither.
            promising = len(distinct.texts) < 1000 or read(trial, style, insist=False)
            if promising and (column := read(distinct, style, insist=False)):
                return column
        timed = ~np.isnan(durations.parse_durations(trial.texts, "h:mm"))
        if timed.mean() >= 0.5 and (column := _durations(name, distinct, style)):
            return column
    kind = identifiers.label_kind(name, sample, int(filled.sum()), int(distinct.counts[filled].sum()))
    return _category_column(distinct, style) if kind == "category" else _string_column(kind, cells, style)


def _is_prose(cells: pa.ChunkedArray) -> bool:
    """Whether a sample settles that a column is text, however often its values may recur."""
    step = max(1, len(cells) // 200)
    sample = list({cells[row].as_py() or "" for row in range(0, len(cells), step)})
    return identifiers.label_kind("", sample, len(sample), rows=len(cells)) == "text"


def blank_words(style: Style) -> set[str]:
    return {"", *style.missing, *(() if style.exact_labels else BLANKS)}


def _blank(column: Distinct, style: Style) -> np.ndarray:
    return among(column.texts, blank_words(style))


def _gaps(column: Distinct, style: Style) -> np.ndarray:
    return among(pc.utf8_lower(column.texts), GAPS) | among(column.texts, style.missing)


def _plain_numbers(cells: pa.ChunkedArray, style: Style) -> Column | None:
    values = numbers.parse_plain(cells, style.decimal or ".", sure=bool(style.decimal) or not style.european)
    return None if values is None else _number_column(values, style)


def _number_column(values: np.ndarray, style: Style) -> Column:
    remarks = []
    if infinite := int(np.isinf(values).sum()):
        values = np.where(np.isinf(values), np.nan, values)
        remarks.append(Remark(f"{counted(infinite, 'infinite value')} became missing."))
    if style.missing:
        stand_ins = numbers.parse_numbers(pa.array(style.missing), ".").values
        values = np.where(np.isin(values, stand_ins), np.nan, values)
    return Column("number", numbers.tightened(values), style, remarks)


def _numbers(column: Distinct, style: Style, insist: bool) -> Column | None:
    texts, marks = numbers.without_flags(column.texts, insist)
    gaps = _gaps(replace(column, texts=texts), style)
    parsed = numbers.parse_numbers(texts, style.decimal or numbers.likelier_decimal(texts, style.european))
    values = np.where(gaps, np.nan, parsed.values)
    remarks = []
    if insist and (style.durations or np.isnan(values).all()):
        short_form = style.durations or durations.short_form_of("", texts)
        seconds = np.where(gaps, np.nan, durations.parse_durations(column.texts, short_form))
        if not np.isnan(seconds).all():
            values, style = np.where(np.isnan(seconds), values, seconds), replace(style, durations=short_form)
            parsed, marks = replace(parsed, unit=""), []
    if insist and np.isnan(values).all():
        values = np.array([categories.TRUTHS.get(text.lower(), np.nan) for text in texts.to_pylist()], float)
        if not np.isnan(values).all():
            remarks.append(Remark("words for yes and no were read as 1 and 0."))
    read = ~np.isnan(values)
    strays = ~read & ~gaps
    if not insist and (codes.lose_digits(texts) or not _mostly_values(column, read, strays)):
        return None
    shown = parsed.decimal if parsed.clear or parsed.two_way else style.decimal
    result = _number_column(values[column.codes], replace(style, decimal=shown))
    result.remarks += _stray_remarks(column, strays, "a number", offer=not insist) + remarks
    if (parsed.percent & read).any():
        fractions = percentages.as_fractions(result.values, parsed.percent[column.codes])
        result.values, result.percent = numbers.tightened(fractions), True
        result.remarks.append(FRACTIONS)
    elif parsed.unit:
        result.remarks.append(Remark(f"the numbers were read without their {quoted(parsed.unit)}."))
    if marks:
        result.remarks.append(Remark(f"the numbers were read without the flags {listed(marks)}."))
    if parsed.two_way and not (parsed.clear or style.decimal) and (style.european or "," in parsed.two_way):
        taken, other = numbers.both_readings(parsed.two_way, parsed.decimal)
        text = f"the numbers are ambiguous; mllab read values like {taken}."
        result.remarks.append(Remark(text, f"Read {other}", "decimal", "," if parsed.decimal == "." else "."))
    return result


def _durations(name: str, column: Distinct, style: Style) -> Column | None:
    gaps, words = _gaps(column, style), words_of(name)
    texts = column.texts.filter(~gaps)
    short_form = durations.short_form_of(words, texts)
    values = np.where(gaps, np.nan, durations.parse_durations(column.texts, short_form))
    read = ~np.isnan(values)
    strays = ~read & ~gaps
    if not _mostly_values(column, read, strays):
        return None
    # 3 days and 5 hours may be a survey's options, and 5M and 3S sizes.
    spelled = not matches(texts, r":|(?i)^PT|\d\D+\d.*\D$").any()
    few = len(texts) <= durations.MOST_TIMES_OF_DAY and not durations.DURATION_NAME.search(words)
    recurring = len(texts) < 10 or len(texts) <= 0.95 * column.counts[~gaps].sum()
    if recurring and ((spelled and few) or durations.may_be_times_of_day(words, texts)):
        return None
    result = _number_column(values[column.codes], replace(style, durations=short_form))
    example = int(read.argmax())
    text = f"times were read as seconds: {quoted(column.texts[example].as_py())} is {values[example]:,.10g}."
    result.remarks += [Remark(text, "Keep them as labels", "kinds", "category")]
    result.remarks += _stray_remarks(column, strays, "a duration", offer=False)
    return result


def _dates(column: Distinct, style: Style, insist: bool, name: str) -> Column | None:
    gaps = _gaps(column, style)
    if not insist and matches(column.texts, r"^\d+$").mean() > 0.5:
        return None
    parsed = dates.parse_dates(column.texts, style.date_order, style.european, style.last_year)
    if parsed.short_years.any() and style.last_year is None:
        style = replace(style, last_year=dates.last_year(parsed, words_of(name)))
        if style.last_year != dates.USUAL_LAST_YEAR:
            parsed = dates.parse_dates(column.texts, style.date_order, style.european, style.last_year)
    values = parsed.values
    if insist and np.isnat(values).all():
        values = dates.from_numbers(numbers.parse_numbers(column.texts, ".").values)
    values = np.where(gaps, dates.NAT, values)
    read = ~np.isnat(values)
    strays = ~read & ~gaps
    if not insist and not _mostly_values(column, read, strays):
        return None
    remarks = _stray_remarks(column, strays, "a date", offer=not insist)
    if parsed.short_years.any() and style.last_year not in (None, dates.USUAL_LAST_YEAR):
        years = parsed.years()
        remarks.append(Remark(f"two-digit years were read as {years.min()} to {years.max()}."))
    if parsed.two_way and not style.date_order:
        other = "mdy" if parsed.order == "dmy" else "dmy"
        text = f"dates like {parsed.two_way} are ambiguous; they were read {DATE_ORDERS[parsed.order]}."
        remarks.append(Remark(text, f"Read them {DATE_ORDERS[other]}", "date_order", other))
    if parsed.zoned:
        remarks.append(Remark("times with a time zone were converted to UTC."))
    shown = parsed.order if parsed.clear or parsed.two_way else style.date_order
    return Column("date", values[column.codes], replace(style, date_order=shown), remarks)


def _mostly_values(column: Distinct, read: np.ndarray, strays: np.ndarray) -> bool:
    """Whether the unread cells are slips among values, and not labels in their own right."""
    good, bad = column.counts[read].sum(), column.counts[strays].sum()
    if bad <= 1:
        return bool(good > bad)
    if read.sum() <= numbers.FEW_LEVELS:  # 0, 1, 2, 3+
        return bool(bad <= 0.02 * good)
    if matches(column.texts.filter(strays), r"^([A-Za-z]+-?\d+|\d+[A-Z])$").sum() > 10:  # 85123, 85123A
        return False
    return bool(bad <= 0.15 * good or (strays.sum() <= 3 and read.sum() >= 5 * strays.sum()))


def _stray_remarks(column: Distinct, strays: np.ndarray, expected: str, offer: bool) -> list[Remark]:
    if not strays.any():
        return []
    count = counted(int(column.counts[strays].sum()), "cell")
    examples = listed([excerpt(text) for text in column.texts.filter(strays)[:4].to_pylist()])
    row = int(strays[column.codes].argmax()) + 1
    text = f"{count} could not be read as {expected} and became missing: {examples} (first in row {row:,})."
    return [Remark(text, "Read the column as labels", "kinds", "category") if offer else Remark(text)]


def _category_column(column: Distinct, style: Style) -> Column:
    values, replaced = categories.to_categorical(column, _blank(column, style), style.exact_labels)
    text = f"labels differing only in case, spacing or a full stop were joined: {listed(replaced, 4)}."
    remarks = [Remark(text, "Keep labels as written", "exact_labels", True)] if replaced else []
    return Column("category", values, style, remarks)


def _own_levels(series: pd.Series, style: Style) -> Column:
    if series.dtype.kind == "f":
        series = series.where(np.isfinite(series))
    values = pd.Categorical(series).remove_unused_categories()
    if values.categories.dtype.kind == "f":
        values = values.rename_categories(numbers.tightened(values.categories.to_numpy()))
    unwanted = [level for level in values.categories if str(level) in style.missing] if style.missing else []
    return Column("category", values.remove_categories(unwanted) if unwanted else values, style)


def _string_column(kind: Kind, cells: pa.ChunkedArray, style: Style) -> Column:
    texts = trimmed(cells)
    return Column(kind, pd.array(pc.if_else(among(texts, blank_words(style)), None, texts), "str"), style)
