"""Durations as people and programs write them, in seconds."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mllab.tables.cells import flags, matches

AMOUNT = r"\d+(?:[.,]\d+)?"
# 26:30:00 and 1 day, 2:30:00
CLOCK = (
    r"^(?P<sign>-?)(?:(?P<days>\d+) ?d(?:ays?)?,? \+?)?(?P<hours>\d{1,5}):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?$"
)
# 1h 30m, 1小时30分 and ISO 8601's PT1H30M
WORDS = (
    rf"(?i)^(?P<sign>-?)P?(?:(?P<days>{AMOUNT}) ?(?:days?|d|天),? ?)?T?"
    rf"(?:(?P<hours>{AMOUNT}) ?(?:hours?|hrs?|h|std\.?|小时|时),? ?)?"
    rf"(?:(?P<minutes>{AMOUNT}) ?(?:minutes?|mins?\.?|m|分钟|分),? ?)?"
    rf"(?:(?P<seconds>{AMOUNT}) ?(?:seconds?|se[ck]s?\.?|s|秒))?$"
)
SECONDS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
TWO_PARTS = r"^(-?)(\d+):([0-5]\d(?:[.,]\d+)?)$"
IN_MINUTES = re.compile(r"(^| )(min|mins|minutes?|mm ss|pace|lap|split|song|track)( |$)|配速")
DURATION_NAME = re.compile(
    r"duration|elapsed|length|runtime|dauer|durée|duración|(^| )(hours|hrs|stunden)( |$)|时长|用时|耗时|工时|"
    + IN_MINUTES.pattern
)
MOST_TIMES_OF_DAY = 48  # a timetable's half hours are labels; more are measurements


def parse_durations(texts: pa.Array, short_form: str) -> np.ndarray:
    """Seconds, or NaN. `short_form` is what 5:30 stands for: "h:mm" or "m:ss"."""
    values = np.full(len(texts), np.nan)
    short = matches(texts, TWO_PARTS if short_form == "m:ss" else r"^-?\d+:[0-5]\d[.,]\d+$")
    if short.any():
        values[short] = _seconds(texts.filter(short), r"^(?P<sign>-?)(?P<minutes>\d+):(?P<seconds>.*)$")
    for pattern in (CLOCK, WORDS):
        values = np.where(np.isnan(values), _seconds(texts, pattern), values)
    return np.where(matches(texts, r"\d"), values, np.nan)


def short_form_of(words: str, texts: pa.Array) -> str:
    """Among 58:10 and 1:02:03, or beside 5:30.2, the two parts are minutes and seconds."""
    with_seconds = matches(texts, r":\d\d:(0[1-9]|[1-5]\d)|^\d+:\d\d[.,]").any()
    return "m:ss" if with_seconds or IN_MINUTES.search(words) else "h:mm"


def may_be_times_of_day(words: str, texts: pa.Array) -> bool:
    """Whether a few different values, such as 09:00 and 13:30, are better taken as labels."""
    on_the_clock = matches(texts, r"^([01]?\d|2[0-4]):\d\d(:\d\d)?$").all()
    return bool(on_the_clock) and len(texts) <= MOST_TIMES_OF_DAY and not DURATION_NAME.search(words)


def _seconds(texts: pa.Array, pattern: str) -> np.ndarray:
    parts = pc.extract_regex(texts, pattern)
    total = np.zeros(len(texts))
    for unit in (field.name for field in parts.type if field.name in SECONDS):
        amounts = pc.replace_substring(pc.struct_field(parts, unit).fill_null(""), ",", ".")
        total += SECONDS[unit] * pc.if_else(pc.equal(amounts, ""), "0", amounts).cast(pa.float64()).to_numpy()
    total[flags(pc.equal(pc.struct_field(parts, "sign"), "-"))] *= -1
    return np.where(flags(parts.is_valid()), total, np.nan)
