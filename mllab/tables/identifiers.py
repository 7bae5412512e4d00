"""Telling ids from measurements, and free text from labels."""

import re

import numpy as np

from mllab.core.table import Kind
from mllab.core.wording import words_of

ID_NAME = re.compile(
    r"(^|[^a-z])(id|uuid|guid|uid|identifier|identifiant|rownames?|kennung)$|^id |^unnamed 0|"
    r"^(user|customer|cust|passenger|patient|order|row|item|product|student|sample|record|emp|loan)id$|"
    r"[编編序学學工单單账帳证證番][号號]"
)
COUNTER_NAME = re.compile(
    r"(^| )(no|nr|nro|num|number|numéro|numero|index|idx|key|code|row|order|obs|serial|ref|n°)$|"
    r"nummer$|^$|[号码]$"
)
MEASURE_NAME = re.compile(
    r"(^| )(x|y|t|time|timestamp|year|month|week|day|hour|minute|second|period|step|epoch|age|level|rank|"
    r"dose|size|price|salary|income|amount|cost|value|score|count|total|target|experience|temp|area|"
    r"wavelength|wavenumber|lambda|nm|wellenlänge|frequency|freq|hz|khz|mhz|mass|mz|energy|kev|angle|theta|"
    r"degree|deg|depth|length|altitude|elevation|position|pressure|voltage|speed|rpm|cycle|lag|km|cm|mm|ms|"
    r"temperature|revenue|sales|population|weight|height|distance|jahr|tag|preis|année|prix|año)s?( |$)|"
    r"[年月日天周价额量龄数长度率]"
)
TEXT_NAME = re.compile(r"text|comment|review|description|message|feedback|remark|评论|评价|内容|描述|备注")
DATE_NAME = re.compile(r"(^| )(date|datum|fecha|day|dt)( |$)|date$|datum$|日期|日付")
WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\u0e00-\u0e7f]{1,2}|(?<![\w-])[^\W\d_]+(?![\w@-])")


def integer_kind(words: str, values: np.ndarray, first: bool, unnamed: bool) -> Kind:
    """Whole numbers are ids only on evidence: to be unique is not enough, since prices are too."""
    named_id = bool(ID_NAME.search(words))
    if not named_id and (len(values) < 3 or len(np.unique(values[:200])) < 0.8 * len(values[:200])):
        return "number"
    rows, low, high = len(values), int(values.min()), int(values.max())
    counts_rows = bool((np.diff(values) == 1).all())
    long_codes = low > 0 and len(str(low)) == len(str(high)) >= 5
    if not (named_id or counts_rows or first or long_codes or COUNTER_NAME.search(words)):
        return "number"
    distinct = rows if counts_rows else len(np.unique(values))
    if named_id:
        return "id" if distinct > 0.8 * rows else "category" if distinct > 20 else "number"
    if low < 0 or (low >= 1800 and high <= 2200) or MEASURE_NAME.search(words):
        return "number"
    unrounded = (values % 10 == 0).mean() < 0.3
    if unnamed and first and rows >= 30 and distinct > 0.85 * rows and np.median(values) > 1e5 and unrounded:
        return "id"
    if distinct < rows:
        return "number"
    dense = high - low == rows - 1
    if COUNTER_NAME.search(words):
        rising = rows >= 20 and bool((np.diff(values) > 0).all()) and unrounded
        return "id" if dense or rising or (long_codes and unrounded) else "number"
    # Counters start at 0, 1 or 1001, or are long. A scale such as 300, 301, ... starts anywhere.
    counts_from_start = low <= 2 or (low >= 1000 and low % 1000 <= 1) or low == 101 or long_codes
    if dense and counts_from_start and (rows >= 15 if first else counts_rows and rows >= 50 and low <= 1):
        return "id"
    return "id" if long_codes and low >= 1e8 and rows >= 20 and unrounded else "number"


def label_kind(name: str, sample: list[str], distinct: int, rows: int) -> Kind:
    """The kind of a column with `distinct` different strings in `rows` filled cells."""
    words, variety = words_of(name), distinct / rows
    if ID_NAME.search(words):
        return "id" if variety > 0.8 else "category"
    # Of many tokens, even those with digits are words: no id is that long.
    length = np.mean([max(len(WORD.findall(text[:300])), text[:300].count(" ") - 3) for text in sample])
    proper_names = sum(text.istitle() for text in sample) > 0.8 * len(sample)
    if TEXT_NAME.search(words) and length > 1 and distinct > 5 and (variety > 0.3 or distinct > 50):
        return "text"
    enough_words = 4 if distinct < 10 else 3 if proper_names else 2.5 if variety < 0.9 else 1.8
    if variety > 0.5 and length >= enough_words:
        return "text"
    if distinct > 50 and length >= 6:
        return "text"
    return "id" if variety > 0.95 and rows >= 10 else "category"
