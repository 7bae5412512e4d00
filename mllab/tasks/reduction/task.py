"""Planning the maps, and ranking them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from mllab.core.catalogue import Param
from mllab.core.errors import InputError
from mllab.core.notes import Answer, Note
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Trial, overall
from mllab.core.wording import counted, quoted
from mllab.tasks.matrix import SCALING, MatrixProblem, pose_matrix
from mllab.tasks.reduction.methods import METHODS
from mllab.tasks.reduction.quality import METRICS, neighbours_scored
from mllab.tasks.reduction.trials import embed, scored_rows
from mllab.tasks.row_names import wild_values
from mllab.tasks.task import Outcomes, Task, Verdict

Values = Mapping[str, Mapping[str, Any]]  # of the maps that have finished, by entry id
VIRTUES = {
    "trustworthiness": "draws the most trustworthy map (trustworthiness {:.3f})",
    "neighbours_kept": "keeps the most neighbours together (neighbours kept {:.3f})",
    "distance_correlation": "keeps distances best (Shepard correlation {:.3f})",
}


class Reduction(Task[MatrixProblem]):
    id = "reduction"
    title = "Dimensionality reduction"
    models = METHODS
    metrics = METRICS
    scaling = SCALING
    settings = (Param("neighbours", "Neighbours that the scores count", 5, 1, 100),)

    def pose(self, table: Table, study: Study, key: str) -> MatrixProblem:
        problem = pose_matrix(table, study, key)
        if problem.X.shape[1] < 2:
            raise InputError(f"{quoted(study.features[0])} alone makes no map. Choose at least two columns.")
        if problem.wild:
            rows, values = counted(len(problem.wild), "row"), wild_values(table, problem.wild)
            text = f"Values far beyond all others are drawn as merely extreme, in {rows}. Check {values}."
            return replace(problem, notes=[*problem.notes, Note(text, "caveat", reveals_rows=True)])
        return problem

    def plan(self, problem: MatrixProblem, study: Study) -> list[Trial]:
        return [Trial(embed, entry) for entry in sorted(study.entries, key=lambda e: self.model(e).cost)]

    def judge(self, problem: MatrixProblem, study: Study, outcomes: Outcomes) -> Verdict:
        rows: dict[str, dict[str, Any]] = {}
        maps = {id: trials[0].values for id, trials in outcomes.items() if trials[0].status == "ok"}
        for id, trials in outcomes.items():
            outcome = overall(trials)
            rows[id] = {"status": outcome.status, "reason": outcome.reason}
            if values := maps.get(id):
                rows[id] |= values["scores"] | {"seconds": values["seconds"], "rows": len(values["points"])}
                rows[id]["settings"] = written(values["used"])
        board = self.leaderboard(study, rows).astype(dict.fromkeys(METRICS, float))
        best = str(board.index[0]) if maps else None
        answer = _answer(board, study, maps) if maps else Answer("No map has been drawn.", "no_result")
        return Verdict(board, best, answer, _notes(problem, study, board["name"], maps))


def written(used: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.3g}" for name, value in used.items())


def _answer(board: pd.DataFrame, study: Study, maps: Values) -> Answer:
    ranking, best, names = str(study.rank_by), board.index[0], board["name"]
    virtue = VIRTUES[ranking] if len(maps) > 1 else f"drew a map. {METRICS[ranking].label}: {{:.3f}}"
    sentences = [f"{names[best]} {virtue.format(board.at[best, ranking])}."]
    # Near and far are a trade, so the winner at the other end is worth a mention.
    other = "trustworthiness" if ranking == "distance_correlation" else "distance_correlation"
    if board[other].max() > board.at[best, other] + 0.01:
        rival = board[other].idxmax()
        sentences.append(f"{names[rival]} {VIRTUES[other].format(board.at[rival, other])}.")
    if shares := [values["shares"] for values in maps.values() if "shares" in values]:
        sentences.append(f"PCA's two directions hold {shares[0][:2].sum():.0%} of the variance.")
    return Answer(" ".join(sentences))


def _notes(problem: MatrixProblem, study: Study, names: pd.Series, maps: Values) -> list[Note]:
    count, scored = len(problem.X), len(scored_rows(problem))
    neighbours = counted(neighbours_scored(study.settings["neighbours"], scored), "nearest neighbour")
    which = f"all {count:,} rows" if scored == count else f"the same seeded sample of {scored:,} rows"
    notes: list[Note] = [
        Note(f"Every map is scored on {which}, by each row's {neighbours} among them. No row is held out.")
    ]
    sampled = defaultdict(list)
    for entry in study.entries:
        if not (values := maps.get(entry.id)):
            continue
        name = names[entry.id]
        if len(values["points"]) < count:
            sampled[len(values["points"])].append(entry.id)
        for param, used in values["used"].items():
            if (asked := entry.params[param]) not in (None, used):
                notes.append(
                    Note(f"{name}: {param} {asked:g} needs more different rows, so {used:.3g} was used.")
                )
        notes += [Note(f"{name}: {note}", "caveat", models=(entry.id,)) for note in values["notes"]]
    return notes + [
        Note(
            f"{', '.join(names[ids])}: mapped a seeded sample of {size:,} of the {count:,} rows, "
            "to stay fast.",
            "caveat",
            models=tuple(ids),
        )
        for size, ids in sampled.items()
    ]


TASK = Reduction()
