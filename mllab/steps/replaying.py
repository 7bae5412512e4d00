"""Steps on new rows. Only those that make or change a column are taken, so no row is lost."""

from collections.abc import Callable, Sequence

import pandas as pd

from mllab.steps.formulas import calculated, merged
from mllab.steps.lineage import Schema, ancestry, sources_of


def to_read(schema: Schema, columns: Sequence[str], present: Callable[[str], bool]) -> list[str]:
    """The columns to take from new rows. A made column is taken as given only if its sources are not."""
    needs: dict[str, list[str]] = {}
    for name in ancestry(schema, columns, replayed=True):
        sources = dict.fromkeys(one for source in sources_of(schema, name, True) for one in needs[source])
        can_be_made = sources and (all(map(present, sources)) or not present(name))
        needs[name] = list(sources) if can_be_made else [name]
    return list(dict.fromkeys(one for name in columns for one in needs[name]))


def replayed(
    frame: pd.DataFrame, schema: Schema, read: Sequence[str], columns: Sequence[str]
) -> pd.DataFrame:
    """`frame` has the columns `read` typed, and gets the rest of `columns`."""
    typed = set(read)
    for name in ancestry(schema, columns, replayed=True):
        sources = sources_of(schema, name, replayed=True)
        if name not in typed and sources and typed.issuperset(sources):
            frame[name] = calculated(schema[name]["made"], [frame[source] for source in sources])
            typed.add(name)
        if name in typed and "merged" in schema[name]:
            frame[name] = merged(frame[name], schema[name]["merged"]).array
    return frame
