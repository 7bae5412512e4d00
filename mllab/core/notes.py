"""What mllab says about a result. Each is a string that also knows what kind of statement it is."""

from dataclasses import dataclass
from typing import Any, Literal, Self

NoteKind = Literal[
    "leak",  # a column gives the target away
    "caveat",  # changes how far the answer can be trusted, so it stands beside the answer
    "shortcut",  # a model was not fitted in full, so it stands beside the leaderboard
    "left_out",  # rows, columns or models that were not used, and why
    "method",  # how something was fitted or scored
    "reading",  # how the file was read
]
AnswerKind = Literal["found", "nothing_found", "no_result"]
# A summary of fewer rows gives them away. Five is the usual least in statistical disclosure control.
FEWEST_TO_SUMMARISE = 5


@dataclass(frozen=True)
class Remedy:
    """Another study, one click away."""

    label: str  # of the button
    choices: dict[str, Any]  # for `Results.revise`; every other choice stays


class Note(str):
    """`reveals_rows` marks a note that quotes a cell or points at a row. Results-only shares omit it.

    Names of columns, and of a classifier's classes, do not count as cells.
    A caveat that names `models` by id stands beside the answer only while one of them is the chosen model.
    """

    kind: NoteKind
    reveals_rows: bool
    remedy: Remedy | None
    models: tuple[str, ...]

    def __new__(
        cls,
        text: str,
        kind: NoteKind = "method",
        reveals_rows: bool = False,
        remedy: Remedy | None = None,
        models: tuple[str, ...] = (),
    ) -> Self:
        note = super().__new__(cls, text)
        note.kind, note.reveals_rows, note.remedy, note.models = kind, reveals_rows, remedy, models
        return note


class Answer(str):
    """The result in a few sentences. It goes into every share, so it never quotes a cell."""

    kind: AnswerKind

    def __new__(cls, text: str, kind: AnswerKind = "found") -> Self:
        answer = super().__new__(cls, text)
        answer.kind = kind
        return answer
