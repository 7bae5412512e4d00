"""Dates as people write them, in one order per column."""

import datetime
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mllab.core.months import MONTHS
from mllab.tables.cells import among, flags, matches

# Q for quarter and Quartal, T for trimestre, K for kwartał, and the Chinese, Japanese and Korean.
QUARTER = r"(?:(?:Q|Qtr|T|K)\.? ?{0}|{0}\.? ?(?:Q|Quartal)|第?[{0}{1}](?:季度?|四半期|분기))"
YEAR = r"((?:1[6-9]|20)\d\d)"
# A period is read as its first day.
QUARTERS = tuple(
    (rf"(?i)^(?:{YEAR}[-/.: 年년]*{quarter}|{quarter}[-/., ]*{YEAR})$", rf"\1\2-{3 * number - 2}-1")
    for number, numeral in enumerate("一二三四", 1)
    for quarter in [QUARTER.format(number, numeral)]
)
WEEK = rf"(?i)^(?:{YEAR}[-/ ]*K?W ?(\d\d?)|K?W ?(\d\d?)[-/ ]+{YEAR})$"
# Each brings a spelling to three numbers. "m" marks one that came from a month's name.
REWRITES = (
    (r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", ""),
    (r"^(\d\d?)(?:st|nd|rd|th)?[-/. ]*m(\d+)[-/., ]+(\d{4}|\d\d)\b", r"\1-m\2-\3"),
    (r"^m(\d+)[-/. ]*(\d\d?)(?:st|nd|rd|th)?[-/, ]+(\d{4}|\d\d)\b", r"\2-m\1-\3"),
    (r"^m(\d+)[-/., ]+(\d{4})$", r"\2-\1-1"),
    (rf"^{YEAR}[-/.: ]*[mM](\d\d?)$", r"\1-\2-1"),
    (r"^((?:19|20)\d\d)(?:[-/](\d\d)|年(\d\d?)月)$", r"\1-\2\3-1"),
    (r"^(\d\d)/((?:19|20)\d\d)$", r"\2-\1-1"),
    (r"^(\d{4})(\d\d)(\d\d)(?:\.0)?$", r"\1-\2-\3"),
)
PARTS = (
    r"(?i)^(?P<a>\d{4}|\d\d?)(?P<mark>[-/.年년]) ?(?P<named>m?)(?P<b>\d\d?)[-/.月월] ?"
    r"(?P<c>\d{4}|\d\d?)[日号일.]?"
    r"(?:(?:T|,? +)(?P<hour>\d\d?)[:.时](?P<minute>\d\d?)分?(?:[:.]?(?P<second>\d\d(?:\.\d+)?)秒?)?"
    r" ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT)? ?"
    r"(?:(?P<zone_sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?$"
)
USUAL_LAST_YEAR = 2049  # of two-digit years, as in Excel
BIRTH = re.compile(
    r"birth|(^| )(dob|born|bday)( |$)|geb(urt|oren)|naissance|nacimiento|nascita|出生|生日|生年"
)
FORWARD = re.compile(r"(^| )(due|end|until)( |$)|expir|maturi|forecast|deadline|fällig|到期")
LONGEST_LIFE = 110
SPREADSHEET_1970 = 25_569  # its count of days on 1 January
NAT = np.datetime64("NaT", "us")


@dataclass(frozen=True)
class Dates:
    values: np.ndarray  # NaT where a text is no date
    order: str
    clear: bool  # whether the column showed its order
    two_way: str  # a value that the other order would read differently
    zoned: bool
    short_years: np.ndarray  # which dates were written with two digits for the year

    def years(self) -> np.ndarray:
        """The different years that were written with two digits."""
        return np.unique(self.values[self.short_years].astype("datetime64[Y]").astype(np.int64)) + 1970


def parse_dates(
    texts: pa.Array, preferred: str | None = None, european: bool = False, last: int | None = None
) -> Dates:
    """Read trimmed texts. The preferred order counts only if the texts do not show theirs."""
    parts = pc.extract_regex(texts, PARTS)
    if parts.null_count > among(texts, [""]).sum():
        parts = pc.extract_regex(_rewritten(texts), PARTS)
    part = {field.name: pc.struct_field(parts, field.name).fill_null("") for field in parts.type}
    a, b, c = (_numbers(part[name]).astype(np.int64) for name in "abc")
    a_size, b_size, c_size = (pc.utf8_length(part[name]).to_numpy() for name in "abc")
    dotted, named = among(part["mark"], "."), among(part["named"], "mM")
    year_first = (a_size == 4) | among(part["mark"], "年년")
    unpadded = (a_size == 1) | (b_size == 1)
    version = dotted & unpadded & (c_size < 4)  # 1.2.10
    possible = year_first | ((c_size > 1) & ~version)

    last = last or USUAL_LAST_YEAR
    a_year, c_year = (np.where(year < 100, last - (last - year) % 100, year) for year in (a, c))
    ymd, dmy = _days(a_year, b, c), _days(c_year, b, a)
    readings = {
        "dmy": dmy,
        "mdy": np.where(named, dmy, _days(c_year, a, b)),
        "ymd": np.where(named, dmy, ymd),
    }
    readings = {o: np.where(possible, np.where(year_first, ymd, d), NAT) for o, d in readings.items()}
    read = {order: int((~np.isnat(days)).sum()) for order, days in readings.items()}
    # American spreadsheets write 1/2/2020; most others pad the day and put it first.
    american = not (european or dotted.any()) and (unpadded.any() or matches(part["half"], ".").any())
    first = preferred or ("mdy" if american else "dmy")
    order = max((first, "dmy", "mdy", "ymd"), key=read.__getitem__)
    other = "mdy" if order == "dmy" else "dmy"
    clear = read[order] > read[other]
    differ = np.flatnonzero((readings[order] != readings[other]) & ~np.isnat(readings[order]))
    two_way = texts[differ[0]].as_py() if len(differ) and not clear else ""
    zoned = bool(matches(part["zone_hour"], "[1-9]").any())
    values = readings[order] + _time_of_day(part)
    return Dates(values, order, clear, two_way, zoned, (a_size < 4) & (c_size < 4) & ~np.isnat(values))


def last_year(usual: Dates, words: str) -> int:
    """Where a column's century ends. Nobody is born in the future, and 49 is not 99 years after 50."""
    now, years, births = datetime.date.today().year, usual.years(), BIRTH.search(words)
    ahead = years[years > now]
    if not len(ahead):
        return now if births else USUAL_LAST_YEAR
    runs_on = years[0] + 100 - ahead[-1] <= 10  # the years on both sides of 2049 are within a decade
    if not (births or runs_on):
        return USUAL_LAST_YEAR
    if FORWARD.search(words) and not births:
        return now + 50
    # The years just before the first in the future may belong with it, so cut at the widest gap.
    earliest = now + 100 - LONGEST_LIFE
    near = [earliest, *years[(years > earliest) & (years <= ahead[0])]]
    return min(now, int(near[np.diff(near).argmax() + 1]) - 1)


def from_numbers(values: np.ndarray) -> np.ndarray:
    """Dates from 20240131, a year, seconds or milliseconds since 1970 or a spreadsheet's count of days."""
    known = np.where(np.abs(values) < 1e14, values, 0).astype(np.float64)
    whole = known.astype(np.int64)
    middle = np.median(known[known != 0]) if known.any() else 0
    if 1e7 < middle < 1e8:
        return np.where(whole > 1e7, _days(whole // 10000, whole // 100 % 100, whole % 100), NAT)
    if 1000 < middle < 2500:
        return np.where(whole > 1000, _days(whole, 1, 1), NAT)
    if middle > 1e11:
        seconds = known / 1000
    elif middle > 1e8:
        seconds = known
    else:
        seconds = (known - SPREADSHEET_1970) * 86400
    plausible = (known > 0) & (np.abs(seconds) < 1e10)
    return np.where(plausible, (seconds * 1000).round().astype(np.int64).astype("datetime64[ms]"), NAT)


def _rewritten(texts: pa.Array) -> pa.Array:
    if matches(texts, "[A-Za-z]{2}").any():
        for number, month in enumerate(MONTHS, 1):
            texts = pc.replace_substring_regex(
                texts, rf"(?i)(^|[^a-z])(?:{month})\.?([^a-z]|$)", rf"\1m{number}\2"
            )
    periods = QUARTERS if matches(texts, "(?i)[qtk季期분]").any() else ()
    for pattern, replacement in (*periods, *REWRITES):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return _mondays(texts) if matches(texts, WEEK).any() else texts


def _mondays(texts: pa.Array) -> pa.Array:
    """ISO weeks as their first days. The first week of a year is the one with 4 January."""
    is_week = matches(texts, WEEK)
    digits = pc.if_else(is_week, pc.replace_substring_regex(texts, WEEK, r"\1\4\2\3"), "19701")
    year, week = (
        _numbers(pc.utf8_slice_codeunits(digits, *ends)).astype(np.int64) for ends in ((0, 4), (4, 6))
    )
    fourth = _days(year, 1, 4).astype("datetime64[D]")
    mondays = np.busday_offset(fourth, week - 1, roll="backward", weekmask="Mon")
    return pc.if_else(is_week & (week >= 1) & (week <= 53), pa.array(mondays.astype(str), texts.type), texts)


def _numbers(texts: pa.Array) -> np.ndarray:
    return pc.if_else(pc.equal(texts, ""), "0", texts).cast(pa.float64()).to_numpy()


def _days(year: np.ndarray, month: np.ndarray | int, day: np.ndarray | int) -> np.ndarray:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + np.asarray(day - 1, "timedelta64[D]")
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(real & (year >= 1000) & (year <= 9999), days, NAT)


def _time_of_day(part: dict[str, pa.Array]) -> np.ndarray:
    hour, minute, second = (_numbers(part[name]) for name in ("hour", "minute", "second"))
    afternoon = flags(pc.starts_with(part["half"], "p", ignore_case=True))
    hour = np.where(among(part["half"], [""]), hour, hour % 12 + 12 * afternoon)
    zone = _numbers(part["zone_hour"]) * 60 + _numbers(part["zone_minute"])
    minutes = hour * 60 + minute + np.where(among(part["zone_sign"], "-"), zone, -zone)
    time = ((minutes * 60 + second) * 1e6).round().astype(np.int64).astype("timedelta64[us]")
    return np.where((hour <= 24) & (minute < 60) & (second < 61), time, np.timedelta64("NaT", "us"))
