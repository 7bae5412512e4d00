"""What a person has chosen about a file, in words, each with the options that undo it."""

from typing import Any

from mllab.core.table import Offer
from mllab.core.wording import listed, quoted
from mllab.tables.options import ALL_COLUMNS, DATE_ORDERS, revised


def undo_offers(options: dict[str, Any]) -> list[Offer]:
    offers = []
    for option, value in options.items():
        if option not in ("kinds", "missing"):
            offers.append(Offer(_in_words(option, value), "Undo", revised(options, **{option: None})))
            continue
        alike: dict[str, list[str]] = {}
        for column, setting in value.items():
            alike.setdefault(setting if option == "kinds" else listed(setting), []).append(column)
        for setting, columns in alike.items():
            where = "every column" if ALL_COLUMNS in columns else listed(columns)
            text = (
                f"Read {where} as {setting}."
                if option == "kinds"
                else f"Treat {setting} as missing in {where}."
            )
            rest = {column: kept for column, kept in value.items() if column not in columns}
            offers.append(Offer(text, "Undo", revised(options, **{option: rest})))
    return offers


def _in_words(option: str, value: Any) -> str:
    match option:
        case "header":
            return "The first row holds names." if value else "The first row is data."
        case "skip_rows":
            return f"The table starts on line {value + 1}."
        case "decimal":
            return f"The decimal mark is a {'comma' if value == ',' else 'point'}."
        case "date_order":
            return f"Dates are {DATE_ORDERS[value]}."
        case "transpose":
            return "Each column of the file is a row."
        case "exact_labels":
            return "Labels are kept as written." if value else "Spellings of a label are joined."
    return f"The {option} is {quoted(value)}."
