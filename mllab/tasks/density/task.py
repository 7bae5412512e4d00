"""Planning and judging densities."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.catalogue import Model, by_id
from mllab.core.notes import Answer, Note
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Outcome, Trial, overall
from mllab.core.wording import counted, figure, listed, quoted
from mllab.tasks import folds
from mllab.tasks.density import fitting
from mllab.tasks.density.models import MODELS
from mllab.tasks.density.problem import DensityProblem, pose_density
from mllab.tasks.matrix import PLAIN_SCALINGS, SCALING
from mllab.tasks.supervised.metrics import HeldOutMetric
from mllab.tasks.supervised.uncertainty import Bootstrap, Resampled
from mllab.tasks.task import Outcomes, Task, Verdict

MOST_QUOTED = 5
KM_PER_DEGREE = 111.2  # of arc, on the Earth's surface
LIKELIHOOD = HeldOutMetric(
    "log_likelihood",
    "Log-likelihood",
    "The mean log density of held-out rows, in the columns' own units. A gap of 0.7 is twice as likely.",
    value=lambda tally: tally.mean(tally.output),
    bounds=(-np.inf, np.inf),
)


def held_out(problem: DensityProblem, outcomes: Sequence[Outcome]) -> np.ndarray:
    """The log density of each tested row, from the model that had not seen it."""
    found = np.full(len(problem.X), np.nan)
    for fold in range(problem.folds.count):
        found[problem.folds.test(fold)] = outcomes[fold].values["log_density"]
    return found[problem.folds.tested]


class Densities(Task[DensityProblem]):
    id = "density"
    title = "Density"
    models = MODELS
    metrics = by_id(LIKELIHOOD)
    settings = folds.SETTINGS
    scaling = replace(SCALING, choices=("auto", *PLAIN_SCALINGS))
    takes_folds = True

    def default_models(self, table: Table, features: Sequence[str]) -> list[str]:
        several = sum(table.kinds[name] in ("number", "date") for name in features) > 2
        return [id for id, model in self.models.items() if several or "many_columns" not in model.can]

    def pose(self, table: Table, study: Study, key: str) -> DensityProblem:
        return pose_density(table, study, key)

    def plan(self, problem: DensityProblem, study: Study) -> list[Trial]:
        """For each model: the folds, then its overview, then any split by the target."""
        trials = []
        groups = [rows.tolist() for rows in problem.groups.values()]
        for entry in sorted(study.entries, key=lambda entry: self.model(entry).cost):
            trials += [Trial(fitting.score, entry, {"fold": fold}) for fold in range(problem.folds.count)]
            trials.append(Trial(fitting.overview, entry))
            if groups:
                trials.append(
                    Trial(fitting.split, entry, {"groups": groups, "columns": fitting.first_columns(problem)})
                )
        return trials

    def judge(self, problem: DensityProblem, study: Study, outcomes: Outcomes) -> Verdict:
        bootstrap, id, scores = Bootstrap(problem.folds, study.seed), LIKELIHOOD.id, {}
        rows: dict[str, dict[str, Any]] = {}
        for entry in study.entries:
            state = overall(outcomes[entry.id])
            row = rows[entry.id] = {"status": state.status, "reason": state.reason}
            if state.status == "ok":
                found = held_out(problem, outcomes[entry.id])
                score = scores[entry.id] = Resampled.of(bootstrap.tally(found, found), LIKELIHOOD)
                low, high = bootstrap.interval(score, LIKELIHOOD)
                setting = _setting(problem, self.model(entry), outcomes[entry.id][problem.folds.count].values)
                row |= {id: score.value, f"{id}_low": low, f"{id}_high": high}
                row |= {"setting": setting, "seconds": state.seconds}
        board = self.leaderboard(study, rows)
        if not scores:
            return Verdict(board, None, Answer("No model has a score.", "no_result"))
        best = scores[board.index[0]]
        overviews = (outcomes[id][problem.folds.count].values for id in board.index if id in scores)
        shapes = next(filter(None, (_shape_notes(problem.columns, own) for own in overviews)), [])
        notes = [*shapes, *self._notes(problem, study, board)]
        board.insert(
            3, "tied_with_best", [own in scores and bootstrap.tied(best, scores[own]) for own in board.index]
        )
        return Verdict(board, board.index[0], Answer(self._answer(board, study)), notes)

    def _answer(self, board: pd.DataFrame, study: Study) -> str:
        best, score = board.iloc[0], board[LIKELIHOOD.id]
        setting = f" ({best['setting']})" if best["setting"] else ""
        answer = (
            f"{best['name']}{setting} is best: held-out log-likelihood {figure(score.iloc[0], 4)} per row."
        )
        plain = next(
            (entry.id for entry in study.entries if "single_gaussian" in self.model(entry).can), None
        )
        if plain is None or plain == best.name or np.isnan(score[plain]):
            return answer
        gain = score.iloc[0] - score[plain]
        if board.at[plain, "tied_with_best"]:
            # A wild row makes its score so uncertain that no difference is significant, however large.
            alike = " A single Gaussian is simpler, with no significant difference."
            return answer + alike if gain < np.log(2) else answer
        times = figure(np.exp(gain)) if gain < np.log(1e6) else "over a million"
        return f"{answer} It finds a typical unseen row {times} times as likely as a single Gaussian does."

    def _notes(self, problem: DensityProblem, study: Study, board: pd.DataFrame) -> list[Note]:
        notes: list[Note] = [
            Note(
                "Unless set, bins, bandwidths and components are chosen inside each fold's training rows. "
                "The setting shown is that of the final model, fitted after scoring."
            )
        ]
        for entry in study.entries:
            name, limit = board.at[entry.id, "name"], self.model(entry).row_limit
            if limit and len(problem.X) > limit:
                text = f"{name} learns from a seeded sample of {limit:,} rows; all held-out rows count."
                notes.append(Note(text, "caveat"))
            if "bins" in self.model(entry).can and len(problem.columns) > 2:
                notes.append(Note(f"With more than two columns, {name} takes each column on its own."))
        return notes


def _shape_notes(columns: list[str], overview: dict[str, Any]) -> list[Note]:
    notes = []
    heaped = {name: heaps for name, heaps in zip(columns, overview.get("heaps", []), strict=False) if heaps}
    if heaped:
        tallest = {name: max(heaps, key=lambda heap: heap[1]) for name, heaps in heaped.items()}
        some = [f"{share:.0%} of {quoted(name)} is {value:,.7g}" for name, (value, share) in tallest.items()]
        text = (
            f"Heaps of equal values in {counted(len(heaped), 'column')} have chances of their own, and the "
            f"models other than the single Gaussian are fitted to the rest: {'; '.join(some[:MOST_QUOTED])}."
        )
        notes.append(Note(text, reveals_rows=True))
    if logged := [columns[position] for position in overview.get("logged", [])]:
        notes.append(
            Note(f"Long tails are fitted on a log scale, and scored in their own units: {listed(logged)}.")
        )
    return notes


def _setting(problem: DensityProblem, model: Model, overview: dict[str, Any]) -> str:
    column = overview.get("reference", 0)
    logged, single = column in overview.get("logged", []), len(problem.columns) == 1
    if "kernel" not in model.can:
        text = "".join(counted(overview["used"], param.name.removesuffix("s")) for param in model.params)
        return f"{text} on a log scale" if logged and single else text
    width, scaling = overview["widths"][column], problem.study.scaling
    if problem.places:
        return f"bandwidth {figure(width * KM_PER_DEGREE)} km"
    if not single and scaling != "auto":
        return f"bandwidth {figure(overview['used'])}{'' if scaling == 'none' else ', scaled'}"
    words = [f"bandwidth {figure(width)}"]
    if problem.columns[column] in problem.encoder.dates:
        words.append("days")
    if not single and not problem.pixels:
        words.append(f"in {quoted(problem.columns[column])}")
    if logged:
        words.append("at the median")
    return " ".join(words)
