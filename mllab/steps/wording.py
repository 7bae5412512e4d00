"""Steps in words."""

from collections import Counter

from mllab.core.notes import Note
from mllab.core.table import Step, Table
from mllab.core.wording import counted, joined, listed, quoted
from mllab.steps.formulas import in_full
from mllab.steps.lineage import ancestry, sources_of
from mllab.steps.rows import REASONS, TESTS

DATE_TESTS = {
    "above": "is after",
    "at_least": "is on or after",
    "below": "is before",
    "at_most": "is on or before",
}
FLATTERED = (
    "Leaving out the rows that a model got wrong makes any score look better than it will be on new rows, "
    "unless they were errors in the data."
)


def described(step: Step) -> str:
    """One sentence. It may quote cells."""
    match step["step"]:
        case "keep" | "leave_out":
            verb = "Keep" if step["step"] == "keep" else "Leave out"
            return f"{verb} rows where {quoted(step['column'])} {_condition(step)}."
        case "leave_out_rows":
            return f"Leave out {counted(len(step['rows']), 'row')} {_why(step)}."
        case "gone":
            return f"Leave out {counted(step['gone'], 'row')} {_why(step)}."
        case "merge":
            verb, link = ("Merge", "into") if len(step["levels"]) > 1 else ("Rename", "as")
            return (
                f"{verb} {listed(step['levels'])} {link} {quoted(step['into'])} in {quoted(step['column'])}."
            )
    return f"Add {quoted(step['name'])}, {_formula(step)}."


def notes_on(table: Table) -> list[Note]:
    notes = [
        Note(f"Step {number}: {described(step)}", "reading", reveals_rows=True)
        for number, step in enumerate(table.steps, 1)
    ]
    gaps = [gaps_made(table, step["name"]) for step in table.steps if "name" in step]
    notes += [Note(text, "reading") for text in gaps if text]
    by_reason: Counter[str] = Counter()
    for step, count in zip(table.steps, table.left_out, strict=True):
        if count:
            by_reason[_why(step)] += count
    if not by_reason:
        return notes
    reasons = [f"{count:,} {why}" if len(by_reason) > 1 else why for why, count in by_reason.items()]
    total = by_reason.total()
    text = f"Steps left out {total:,} of the {total + len(table.frame):,} rows, {joined(reasons)}."
    closing = FLATTERED if REASONS["mistakes"] in by_reason else "What is found holds for rows like the rest."
    return [Note(f"{text} {closing}", "caveat"), *notes]


def gaps_made(table: Table, name: str) -> str:
    """A sentence, if a made column is missing where its sources are not."""
    sources = list(dict.fromkeys(sources_of(table.schema, name, replayed=True)))
    lost = int((table.frame[name].isna() & table.frame[sources].notna().all(axis=1)).sum())
    if not (sources and lost):
        return ""
    return f"{quoted(name)} cannot be worked out for {counted(lost, 'row')}, where it is missing."


def notes_on_target(table: Table, target: str) -> list[Note]:
    """Rows picked by their target are easier to predict, and new rows cannot be picked that way."""
    count = sum(
        count
        for step, count in zip(table.steps, table.left_out, strict=True)
        if count
        and "column" in step
        and step.get("test") != "missing"
        and _tied(table, step["column"], target)
    )
    text = (
        f"{counted(count, 'row was', 'rows were')} left out by the value of {quoted(target)}, which is not "
        "known for a new row. If such rows come again, the errors will be larger than these."
    )
    return [Note(text, "caveat")] if count else []


def _tied(table: Table, column: str, target: str) -> bool:
    return bool(set(ancestry(table.schema, [column])).intersection(ancestry(table.schema, [target], True)))


def _why(step: Step) -> str:
    return f"by a condition on {quoted(step['column'])}" if "column" in step else REASONS[step["why"]]


def _condition(step: Step) -> str:
    test, value = step["test"], step.get("value")
    if value is None:
        return TESTS[test]
    if test == "one_of":
        return f"is {listed(value)}" if len(value) == 1 else f"is one of {listed(value)}"
    ends = [
        quoted(end) if isinstance(end, str) else in_full(end)
        for end in (value if test in ("between", "outside") else [value])
    ]
    words = DATE_TESTS.get(test, TESTS[test]) if isinstance(value, str) else TESTS[test]
    return f"{words} {' and '.join(ends)}"


def _formula(step: Step) -> str:
    first, *rest = map(quoted, step.get("columns") or [step.get("column")])
    match step["step"]:
        case "sum" | "product":
            return f"the {step['step']} of {listed(step['columns'])}"
        case "difference":
            return f"which is {first} minus {rest[0]}"
        case "ratio":
            return f"which is {first} divided by {rest[0]}"
        case "days":
            return f"the days from {first} to {rest[0]}"
        case "log" if step["plus"]:
            return f"the logarithm of {first} plus {step['plus']:g}"
        case "log":
            return f"the logarithm of {first}"
        case "bins" if len(step["edges"]) > 8:
            return f"{first} in {len(step['edges']) + 1} bins"
        case "bins":
            return f"which cuts {first} at {joined([in_full(edge) for edge in step['edges']])}"
        case "order":
            return f"which numbers the levels of {first} in the order {listed(step['levels'])}"
    return "kept from a result"
