"""The answer of a regression or a classification, in a few sentences."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from mllab.core.notes import Answer
from mllab.core.wording import joined, quoted
from mllab.tasks.supervised.dependence import how_scored
from mllab.tasks.supervised.metrics import HeldOutMetric
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.scoring import BASELINE, Scores


@dataclass(frozen=True, eq=False)
class Finding:
    problem: SupervisedProblem
    scores: Scores
    metric: HeldOutMetric
    board: pd.DataFrame
    best: str
    simplest: str  # of the models that are as good
    shuffled: tuple[str, float] | None  # one model, and its score on the folds that "auto" replaced
    shortcuts: list[str]  # the models that were not fitted in full


def answer(found: Finding, in_plain_terms: Callable[[pd.Series, pd.Series], str]) -> Answer:
    ranking = _ranking(found, in_plain_terms)
    return Answer(" ".join([ranking, *_split(found), *_not_in_full(found)]), ranking.kind)


def _not_in_full(found: Finding) -> list[str]:
    names = [
        found.board.at[id, "name"]
        for id in found.shortcuts
        if id != found.best and id in found.scores.outputs
    ]
    if not names:
        return []
    return [f"{joined(names)} took a shortcut on this large table, and may do better when fitted in full."]


def _split(found: Finding) -> list[str]:
    folds, metric = found.problem.folds, found.metric
    if not (folds.time or folds.group):
        return []
    how = f"Models are scored {how_scored(folds.time, folds.group, folds.finer)}"
    if not found.shuffled or found.shuffled[0] not in found.scores.outputs:
        return [f"{how}."]
    id, shuffled = found.shuffled
    name, honest = found.board.at[id, "name"], metric.written(found.scores.of(id)[metric.id].value)
    score = f"{metric.in_a_sentence} {metric.written(shuffled)}"
    return [f"{how}: with the rows shuffled, {name} would seem to have {score} instead of {honest}."]


def _ranking(found: Finding, in_plain_terms: Callable[[pd.Series, pd.Series], str]) -> Answer:
    scores, metric, best = found.scores, found.metric, found.board.loc[found.best]
    target = quoted(found.problem.study.target)
    score = f"{metric.in_a_sentence} {metric.written(best[metric.id])}"
    if BASELINE.id not in scores.outputs:
        return Answer(f"{best['name']} predicts {target} best, with {score}.")
    baseline = pd.Series(scores.row(BASELINE))
    guessing = metric.written(baseline[metric.id])
    if scores.is_baseline(found.best):
        text = f"Nothing beats the baseline, which guesses {target} from no column and has {score}."
        return Answer(text, "nothing_found")
    if not scores.beats_baseline(found.best, metric):
        text = (
            f"Nothing clearly beats the baseline: {best['name']} has {score}, and guessing {target} without "
            f"looking at any column has {guessing}."
        )
        return Answer(text, "nothing_found")
    margin = "against"
    if not metric.higher_is_better:
        margin = f"{int(100 * (1 - best[metric.id] / baseline[metric.id]))}% below"
    standing = f"{score}, {margin} the baseline's {guessing}"
    top, simplest = found.board.iloc[0], found.board.at[found.simplest, "name"]
    if top.name == found.best:
        sentences = [f"{best['name']} predicts {target} best: {standing}.", in_plain_terms(best, baseline)]
    else:
        ahead = f"{top['name']} scored {metric.written(top[metric.id])}"
        simpler = " and is simpler" if top.name == found.simplest else ""
        sentences = [
            f"{best['name']} should predict {target} best on new rows: {standing}.",
            in_plain_terms(best, baseline),
            f"{ahead}{simpler}, with no significant difference; an average of models is the safer choice.",
        ]
    if found.simplest not in (found.best, top.name):
        sentences.append(f"{simplest} is simpler, with no significant difference.")
    return Answer(" ".join(sentences))
