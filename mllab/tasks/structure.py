"""Columns that may say when a row was observed, or of whom. Whether that matters is measured elsewhere."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from mllab.core.table import Table
from mllab.core.wording import words_of
from mllab.tasks.periods import first_days, parts_of_year

FILLED = 0.9  # a column with more gaps than this leaves would cost too many rows
FEWEST_UNITS = 6  # five folds, and a period or a subject to learn from
FEWEST_UNNAMED = 10  # with fewer levels and no telling name, a column is an ordinary category
MOSTLY = 0.8  # real files have their strays, so no pattern is asked of every row
STEP_TOLERANCE = 0.11  # February is a tenth shorter than January
COUNT_TOLERANCE = 0.05  # an even design may lose a row in twenty
YEARS = 1600, 2100
GLANCE = 1000  # rows
LONGEST_CYCLE = 60  # months, weeks, days, hours and minutes start again by this number


def _any_word(words: str, anywhere: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split())})\b|{anywhere}")


# Dates that describe a row's subject, as an age does, and do not say when it was observed.
ATTRIBUTE = _any_word(
    "born dob yob bday bdate built build constructed construction remod\\w* renovated founded established "
    "manufactured? model vintage cohort hired? joined expiry expiration",
    "birth|geburt|geboren|geboorte|naissance|nacimiento|nascita|nascimento|urodz|рожд|baujahr|出生|生日|生年|建成|입사|생년",
)
CALENDAR = _any_word(
    "year yr yyyy jahr année annee año anno ano jaar rok год date datum fecha timestamp datetime",
    "年份|年度|^年$|日期|日付",
)
COUNTER = _any_word("time t period zeit temps tiempo trend tick step", "时间|時間")
CYCLE = _any_word(
    "quarter month week day hour minute monat woche tag mois semaine jour mes semana día", "月份?|周|天"
)
SUBJECT = _any_word(
    "subject subj patient participant person individual respondent volunteer speaker child student pupil "
    "user customer client employee household family animal mouse rat dog cow pig chick bird donor "
    "cat horse mare sheep goat monkey fish litter herd worker player athlete driver rater mother infant firm "
    "proband teilnehmer kunde sujet paciente sujeto cliente paziente пациент",
    "患者|病人|受试|被试|用户|客户|学生|被験者|환자",
)
IDENTIFIER = re.compile(
    r"\bid\b|\b(?:uu?id|[ps]id|(?:subj|subject|pat|patient|user|cust|person)id)\b|[编編番][号號]"
)
CODE = re.compile(r"(?:code|id|\bno|nr|num|number)$")  # of columns that name one subject, this is preferred
# A code for one of these is an ordinary category, however many levels it has: new rows have the same ones.
CLASSIFIER = _any_word(
    "type category kind status level grade brand make model region zone district city town zip "
    "zipcode postcode postal neighbou?rhood occupation job industry department diagnosis age size count "
    "season quarter month mnth week weekday hour hr",
    "类|地区|城市|品牌",
)
# These come back too, so their own codes may be learnt. They are subjects only if other columns betray them.
RECURRING = _any_word("store shop branch outlet product item sku seller vendor supplier", "店|商品|产品")
TELLING = re.compile("|".join(one.pattern for one in (CALENDAR, COUNTER, CYCLE, SUBJECT, IDENTIFIER)))


@dataclass(frozen=True)
class Candidate:
    column: str
    by: Literal["time", "group"]
    certain: bool  # a calendar time rather than a counter; or a subject by its name, not just its pattern
    finer: tuple[str, ...] = ()  # the parts, such as a month, that go with a year
    numbered: bool = False  # the file comes in runs of its numbers, which may be codes


def candidates(table: Table, rows: np.ndarray, target: str, y: np.ndarray) -> list[Candidate]:
    """The likeliest first, within the times and within the subjects."""
    times, subjects, measurements = [], [], _measurements(table, rows, y)
    for name, kind in table.kinds.items():
        if name in measurements:
            continue
        values, words = table.frame[name], words_of(name)
        timely = kind == "date" or (values.dtype.kind in "iuf" and _may_be_time(values, words))
        if (
            name == target
            or "made" in table.schema[name]  # it may come from the target, which must not decide the folds
            or kind == "text"
            or not (timely or values.dtype.kind != "f" or (values.head(GLANCE).dropna() % 1 == 0).all())
        ):
            continue
        values = values if len(rows) == len(values) else values.iloc[rows]
        if values.count() < FILLED * len(rows):
            continue
        if timely and (found := _as_time(values, words, y) or _as_year(table, rows, values, words, y)):
            times.append((not found.certain, kind != "date", -values.nunique(), found))
        elif not timely and (found := _as_subject(table, values, words, y)):
            subjects.append((not found.certain, not CODE.search(words), -values.nunique(), found))
    return [one[-1] for some in (times, subjects) for one in sorted(some, key=lambda one: one[:-1])]


def _bare(words: str) -> str:
    return re.sub(r" (no|nr|num|number|code|name|key|ref|index|idx)$", "", words)


def _measurements(table: Table, rows: np.ndarray, y: np.ndarray) -> set[str]:
    """Numbers that are plainly neither times nor subjects. Most columns are, so they get only a glance."""
    names = [
        name for name, kind in table.kinds.items() if kind == "number" and not TELLING.search(words_of(name))
    ]
    top = table.frame.iloc[rows[:GLANCE]][names].to_numpy(float, na_value=np.nan)
    years = ~((top < YEARS[0]) | (top > YEARS[1])).any(axis=0)
    whole = (np.isnan(top) | (top == np.round(top))).all(axis=0)
    # Subjects come in runs, or share their target, or are equally frequent.
    order = np.argsort(top, axis=0)
    repeated = np.diff(np.take_along_axis(top, order, axis=0), axis=0) == 0
    in_runs = (np.diff(top, axis=0) == 0).sum(axis=0) > MOSTLY / 2 * repeated.sum(axis=0)
    fixed = ~(repeated & (np.diff(y[order], axis=0) != 0)).any(axis=0)

    def balanced(name: str) -> bool:
        return _even(np.unique_counts(table.frame[name].to_numpy()[rows])[1])

    return {
        name
        for name, year, counts, patterned in zip(names, years, whole, in_runs | fixed, strict=True)
        if not year and not (counts and (patterned or balanced(name)))
    }


def _even(sizes: np.ndarray) -> bool:
    usual = np.sort(sizes)[len(sizes) // 2]
    return bool(
        usual > 1 and np.count_nonzero(abs(sizes - usual) <= COUNT_TOLERANCE * usual) >= MOSTLY * len(sizes)
    )


def _in_years(values: pd.Series) -> bool:
    return bool(values.min() >= YEARS[0] and values.max() <= YEARS[1])


def _may_be_time(values: pd.Series, words: str) -> bool:
    named = any(pattern.search(words) for pattern in (CALENDAR, COUNTER, CYCLE))
    return not IDENTIFIER.search(words) and (named or _in_years(values))


def _as_time(values: pd.Series, words: str, y: np.ndarray) -> Candidate | None:
    y, values = y[values.notna().to_numpy()], values.dropna()
    dated = values.dtype.kind == "M"
    moments = ((values - values.min()).dt.total_seconds() if dated else values).to_numpy(float)
    if ATTRIBUTE.search(words) or len(np.unique(moments)) < FEWEST_UNITS:
        return None
    # In a file that is sorted by its target, whatever follows the target seems to be in order.
    in_order = _one_way(moments) >= MOSTLY and _one_way(y) < 1
    named, bare = bool(CALENDAR.search(words)), _bare(words)
    plainly = any(pattern.fullmatch(bare) for pattern in (CALENDAR, COUNTER, CYCLE))
    # Above a hundred thousand, a time is written as 202401 or in Unix seconds.
    stamped = dated or _in_years(values) or (values.min() > 1e5 and bool(named or COUNTER.search(words)))
    if stamped:
        observed = (dated and plainly) or in_order or _regular(moments)
        observed = observed or ((dated or named) and _serial(moments, y))
    else:
        # Durations have such names too, but are not evenly spaced. A cycle that starts again orders nothing.
        cycles = CYCLE.search(words) and moments.max() <= LONGEST_CYCLE and _one_way(moments) < 1
        observed = plainly and not cycles and (_regular(moments) or (named and in_order))
    return Candidate(str(values.name), "time", stamped or named) if observed else None


def _as_year(table: Table, rows: np.ndarray, years: pd.Series, words: str, y: np.ndarray) -> Candidate | None:
    """A few years, which only their quarters, months, weeks or days tell apart finely enough."""
    if years.dtype.kind == "M" or not (CALENDAR.fullmatch(words) and _in_years(years)):
        return None
    finer = parts_of_year(table.frame, rows)
    if not finer or not _as_time(first_days(years, [table.frame[part].iloc[rows] for part in finer]), "", y):
        return None
    return Candidate(str(years.name), "time", True, finer)


def _one_way(values: np.ndarray) -> float:
    """The share of changes from row to row that go in the commoner direction."""
    steps = np.diff(values)
    return max((steps > 0).sum(), (steps < 0).sum()) / max(np.count_nonzero(steps), 1)


def _regular(moments: np.ndarray) -> bool:
    """Whether moments are evenly spaced and equally frequent, as in a series or a panel."""
    grid, counts = np.unique(moments, return_counts=True)
    # Of the steps between trading days, a fifth span a weekend, and strays come on top of those.
    even = np.isclose(np.diff(grid), np.median(np.diff(grid)), rtol=STEP_TOLERANCE).mean() >= MOSTLY**2
    return bool(even and np.isclose(counts, np.median(counts), rtol=COUNT_TOLERANCE).mean() >= MOSTLY)


def _serial(moments: np.ndarray, target: np.ndarray) -> bool:
    """Whether neighbours in time are alike beyond a smooth trend, which is all that an age would give."""
    order = np.lexsort((np.random.default_rng(0).random(len(moments)), moments))
    x, ranks = stats.rankdata(moments)[order], stats.rankdata(target)[order]
    rest = ranks - np.polynomial.Chebyshev.fit(x, ranks, FEWEST_UNITS - 1)(x)
    # Three standard errors above a correlation that explains 1%.
    return bool(rest[1:] @ rest[:-1] > (0.1 + 3 / np.sqrt(len(rest))) * (rest @ rest))


def _as_subject(table: Table, values: pd.Series, words: str, y: np.ndarray) -> Candidate | None:
    name = str(values.name)
    if CLASSIFIER.search(words):
        return None
    # "Patient", "patient no" and "visit id" name someone; "patient weight" does not.
    named = bool(table.kinds[name] == "id" or IDENTIFIER.search(words) or SUBJECT.fullmatch(_bare(words)))
    numeric = values.dtype.kind in "iuf"
    named |= not numeric and bool(SUBJECT.search(words)) and not words.isascii()
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    sizes = np.bincount(codes)
    repeats = len(codes) - len(sizes)
    # One level that fills a fold's share twice over is a common value, such as nought, and no subject.
    if min(len(sizes), repeats) < FEWEST_UNITS or sizes.max() > 0.4 * len(codes):
        return None
    if named:
        # A subject may also be a school's or a letter's, and then has a word where a person has a code.
        topic = words == "subject" and not numeric and not re.search(r"\d", str(values.dropna().iloc[0]))
        return Candidate(name, "group", not (topic or RECURRING.search(words)))
    if len(sizes) < FEWEST_UNNAMED or repeats < len(sizes) / 2:
        return None
    # Sorting a file by its target puts whatever decides the target in runs.
    in_runs = np.count_nonzero(np.diff(codes) == 0) >= MOSTLY * repeats and _one_way(y) < 1
    even = _even(sizes)
    # More subjects than rows for each, and more than an ordinary category has even in a small table.
    many = len(sizes) >= max(np.sqrt(len(codes)), 2 * FEWEST_UNNAMED)
    fixed = constant_within(codes, y)
    if numeric:
        if not (in_runs or even or (many and fixed and len(np.unique(y)) < len(sizes) / 2)):
            return None
        means = pd.Series(y).groupby(values.to_numpy()).mean().to_numpy()
        # A measurement with a target for each of its values is a formula. Subjects share a few labels.
        if fixed and _one_way(means) == 1:
            return None
        # A forest finds its way between many values of a measurement, but not between a few.
        counts_off = np.ptp(values.dropna()) < len(sizes) / MOSTLY and not _smooth(means)
        if in_runs and (many or counts_off):
            return Candidate(name, "group", False, numbered=True)
    return Candidate(name, "group", False) if many or fixed or (in_runs and even) else None


def _smooth(means: np.ndarray) -> bool:
    """Whether neighbouring values have like targets, as those of a dose do and those of a code do not.

    This is von Neumann's ratio, which is 2 for a random order, and 1 where neighbours share half.
    """
    return bool(np.mean(np.diff(stats.rankdata(means)) ** 2) <= stats.rankdata(means).var())


def constant_within(codes: np.ndarray, values: np.ndarray) -> bool:
    """Whether the values are a fact about the subjects that `codes` number from nought."""
    one_each = np.empty(codes.max() + 1, values.dtype)
    one_each[codes] = values
    return bool((one_each[codes] == values).all())
