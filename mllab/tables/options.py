"""The choices that a person can make about a file, checked."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, get_args

from mllab.core.errors import InputError
from mllab.core.table import Kind
from mllab.core.wording import listed, quoted
from mllab.tables.limits import MAX_LINES

ALL_COLUMNS = "*"
KINDS: tuple[Kind, ...] = get_args(Kind)
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "spaces": " ", "none": "\x1f"}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
# Each of these can change the columns' names, so choices made by column do not outlive it.
RESHAPING = ("encoding", "sheet", "separator", "header", "skip_rows", "transpose")


@dataclass
class Options:
    """None leaves the choice to the reader."""

    encoding: str | None = None
    sheet: str | int | None = None
    separator: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: Any = None
    exact_labels: bool | None = None
    kinds: Mapping[str, Kind] | None = None
    transpose: bool | None = None

    def __post_init__(self) -> None:
        _check("The decimal mark", self.decimal, [".", ","])
        _check("The date order", self.date_order, list(DATE_ORDERS))
        if not isinstance(self.header, bool | None):
            raise InputError("header must be True or False. Use skip_rows to pass over rows above it.")
        if not isinstance(self.transpose, bool | None):
            raise InputError("transpose must be True or False.")
        self.transpose = self.transpose or None
        if self.skip_rows is not None and not (
            isinstance(self.skip_rows, int) and 0 <= self.skip_rows <= MAX_LINES
        ):
            raise InputError(f"The number of rows to skip must be a whole number from 0 to {MAX_LINES:,}.")
        if not isinstance(self.encoding, str | None):
            raise InputError('encoding must be a name, such as "cp1252".')
        if not isinstance(self.sheet, str | int | None):
            raise InputError("sheet must be a name, or a position from 0.")
        if self.separator == r"\t":
            self.separator = "tab"
        if not (isinstance(self.separator, str) and len(self.separator) == 1) or self.separator in '"\r\n\0':
            _check("The separator, unless it is one character,", self.separator, list(SEPARATORS))
        if not isinstance(self.kinds, Mapping | None):
            raise InputError('kinds must map columns to kinds, as in {"zip": "category"}.')
        self.kinds = {str(column): kind for column, kind in (self.kinds or {}).items()} or None
        for column, kind in (self.kinds or {}).items():
            _check(f"The kind of {quoted(column)}", kind, list(KINDS))
        by_column = self.missing if isinstance(self.missing, Mapping) else {ALL_COLUMNS: self.missing}
        self.missing = {str(c): _words(words) for c, words in by_column.items() if words is not None} or None

    def given(self) -> dict[str, Any]:
        return {option: value for option, value in asdict(self).items() if value is not None}

    def stand_ins(self, column: str) -> list[str]:
        return [word for name in (ALL_COLUMNS, column) for word in (self.missing or {}).get(name, ())]

    def columns_named(self) -> list[str]:
        return [*(self.kinds or ()), *(name for name in self.missing or () if name != ALL_COLUMNS)]


def revised(options: Mapping[str, Any], **changes: Any) -> dict[str, Any]:
    """The full options after some changes, where None leaves a choice to the reader again."""
    kept = dict(options)
    changed = {option for option, value in changes.items() if value != options.get(option)}
    if changed.intersection(RESHAPING):
        everywhere = (kept.get("missing") or {}).get(ALL_COLUMNS)
        kept |= {"kinds": None, "missing": everywhere and {ALL_COLUMNS: everywhere}}
    if "sheet" in changed:
        kept |= {"header": None, "skip_rows": None}
    return {option: value for option, value in (kept | changes).items() if value is not None and value != {}}


def _check(what: str, value: object, allowed: list[str]) -> None:
    if value is not None and value not in allowed:
        raise InputError(f"{what} cannot be {quoted(value)}. Use one of {listed(allowed)}.")


def _words(values: Any) -> list[str]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return [str(value).strip() for value in (values if several else [values])]
