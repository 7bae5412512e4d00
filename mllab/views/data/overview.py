"""The table in a few figures, and what was decided while reading it."""

from collections import Counter

from mllab.core.blocks import Bullets, KeyFigures, Text
from mllab.core.table import Table
from mllab.core.wording import counted, joined, percentage
from mllab.views.data.parts import small_share
from mllab.views.view import FOOT, HEADLINE, Blocks, Chosen, View

PLURALS = {"category": "categories"}


def _figures(table: Table, chosen: Chosen) -> Blocks:
    absent, rows, before = table.frame.isna().to_numpy(), len(table.frame), len((table.base or table).frame)
    kinds = [
        counted(count, kind, PLURALS.get(kind)) for kind, count in Counter(table.kinds.values()).most_common()
    ]
    missing, complete = int(absent.sum()), rows - int(absent.any(axis=1).sum())
    share = small_share(missing / absent.size)
    yield KeyFigures(
        [
            (
                "Rows",
                f"{rows:,}" if rows == before else f"{rows:,} of {before:,}",
                "Those that the steps keep.",
            ),
            ("Columns", f"{len(table.kinds):,}", f"{joined(kinds)}."),
            ("Missing cells", share if missing else "None", f"{counted(missing, 'cell')}."),
            (
                "Complete rows",
                percentage(complete / rows),
                f"{counted(complete, 'row')} with no missing cell.",
            ),
        ]
    )


def _reading(table: Table, chosen: Chosen) -> Blocks:
    offered = {offer.note for offer in table.offers}
    if notes := [note for note in (table.base or table).notes if note not in offered]:
        yield Text("How the file was read", "heading")
        yield Bullets(list(notes))


FIGURES = View("figures", "The table", HEADLINE, _figures)
READING = View("reading", "How the file was read", FOOT, _reading)
