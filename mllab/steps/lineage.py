"""Which columns a column was made from."""

from collections.abc import Iterable, Mapping
from typing import Any

from mllab.core.table import Table
from mllab.core.wording import quoted

Schema = Mapping[str, Mapping[str, Any]]


def sources_of(schema: Schema, name: str, replayed: bool = False) -> list[str]:
    """With `replayed`, only those from which new rows get it: a kept cluster cannot be worked out again."""
    made = schema[name].get("made")
    if not made:
        return []
    if made["step"] == "values":
        return [] if replayed else made["from"]
    return made.get("columns") or [made["column"]]


def ancestry(schema: Schema, columns: Iterable[str], replayed: bool = False) -> list[str]:
    """These columns and all that they were made from, in the table's order, where sources come first."""
    found = set(columns)
    for name in reversed(list(schema)):
        if name in found:
            found.update(sources_of(schema, name, replayed))
    return [name for name in schema if name in found]


def inputs(schema: Schema, columns: Iterable[str]) -> list[str]:
    """The columns that new rows must have, to be given these."""
    asked = list(columns)
    needed = dict.fromkeys([*asked, *ancestry(schema, asked, replayed=True)])
    return [name for name in needed if not sources_of(schema, name, replayed=True)]


def kin(table: Table, target: str | None) -> dict[str, str]:
    """The columns that steps tie to the target, each with how. A kept cluster's sources are no leak."""
    if target is None or not table.steps:
        return {}
    schema, found = table.schema, {}
    above, below = set(ancestry(schema, [target], replayed=True)), {target}
    for name in schema:
        sources = sources_of(schema, name)
        if name == target:
            continue
        if name in above:
            found[name] = f"{quoted(target)} is made from it"
        elif below.intersection(sources):
            below.add(name)
            found[name] = f"it is made from {quoted(target)}"
        elif any(source in found for source in sources):
            found[name] = f"it has a source in common with {quoted(target)}"
    return found


def not_by_default(table: Table, target: str | None) -> dict[str, str]:
    """The columns that steps make unfit as features, each with why."""
    found = {}
    for step in table.steps:
        if step["step"] == "values":
            found[step["name"]] = "it was kept from a result, and new rows would not have it"
        elif step["step"] == "order" and not table.frame[step["name"]].isna().all():
            found[step["column"]] = "the rank of its levels stands in for it"
    for name in table.schema if found else ():
        sources = sources_of(table.schema, name, replayed=True)
        if sources and any("made" in table.schema[one] for one in inputs(table.schema, sources)):
            found[name] = "it is made from a column that new rows would not have"
    return found | kin(table, target)
