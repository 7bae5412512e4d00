"""Intervals, ties and the price of picking a winner, from one bootstrap of the held-out rows."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from mllab.estimators.inner import deal
from mllab.tasks.folds import Folds
from mllab.tasks.supervised.metrics import HeldOutMetric
from mllab.tasks.supervised.tally import Tally

RESAMPLES = 1000  # they give a standard error to about 2%
FEWEST_TO_TELL = 6  # on fewer rows, even winning every one could be luck
BLOCKS = 200  # Student's t for so many is within 1% of that for any number of rows
BLOCKS_IN_TIME = 15  # long enough to hold what neighbours share, and still a t of only 2.1
LONGEST_TAIL = 20  # times the error: where a single row makes up an error, its interval must still end


@dataclass(frozen=True, eq=False)
class Resampled:
    """One model's score on all held-out rows, on each resample, and on the rows that each left out."""

    value: float
    inside: np.ndarray
    outside: np.ndarray
    evidence: float
    refit_variance: float = 0.0

    @classmethod
    def of(cls, tally: Tally, metric: HeldOutMetric) -> Resampled:
        if metric.withheld(tally.truth, tally.positive):
            return cls(np.nan, np.full(RESAMPLES, np.nan), np.full(RESAMPLES, np.nan), np.nan)
        with np.errstate(all="ignore"):
            scores = metric.value(tally)
        inside, outside = np.array_split(np.where(np.isfinite(scores), scores, np.nan)[1:], 2)
        return cls(float(scores[0]), inside, outside, metric.evidence(tally), metric.refit_variance(tally))


def standard_error(resampled: np.ndarray) -> float:
    scale = np.nanmax(np.abs(resampled)) or 1.0  # squares of very large or small units would not fit a float
    return float(scale * np.nanstd(resampled / scale))


class Bootstrap:
    """Resamples blocks of rows, the same way for every model. Groups, copies and periods stay whole."""

    def __init__(self, folds: Folds, seed: int, among: np.ndarray | slice = slice(None)) -> None:
        units = folds.units[folds.tested][among]
        dealt = deal(units, BLOCKS_IN_TIME, None) if folds.ordered else deal(units, BLOCKS, seed)
        self.block = np.unique(dealt, return_inverse=True)[1]
        self._blocks = blocks = int(self.block.max()) + 1
        draws = np.random.default_rng(seed).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES)
        self._weights = np.vstack([np.ones(blocks), draws, draws == 0])
        # Nadeau and Bengio's correction, 1 + tested / training rows, since refits differ as well as rows do.
        # The training rows are those of the final model, which is the one that the interval is about.
        self._paired_widening = self._widening = math.sqrt(1 + len(units) / len(folds.units))
        if folds.ordered:
            # Here the scored models learn from only about half of the rows, so those are the ones to count.
            # In a difference, both models lack the same rows.
            learnt = np.mean([len(folds.train(fold)) for fold in range(folds.count)])
            self._widening = math.sqrt(1 + len(units) / learnt)
        self._t = float(stats.t.ppf(0.975, max(blocks - 1, 1)))

    def tally(self, truth: np.ndarray, output: np.ndarray, positive: int | None = None) -> Tally:
        return Tally(truth, output, self.block, self._weights, positive)

    def interval(self, score: Resampled, metric: HeldOutMetric) -> tuple[float, float]:
        if self._blocks < 2 or np.isnan(score.value) or np.isnan(score.inside).all():
            return np.nan, np.nan
        value, (least, most) = score.value, metric.bounds
        error = math.hypot(self._widening * standard_error(score.inside), math.sqrt(score.refit_variance))
        reach, pull = self._t * error, (self._t * self._widening) ** 2 / score.evidence
        low, high = value - reach, value + reach
        if math.isfinite(most - least):
            ends = _wilson((value - least) / (most - least), reach / (most - least), pull)
            low, high = (least + end * (most - least) for end in ends)
        elif math.isfinite(least):
            high = least + _skewed(value - least, reach)
            if metric.id == "log_loss":  # even with no mistake in sight a few may be due, and each costs this
                high = max(high, value + pull)
        elif math.isfinite(most):
            low = most - _skewed(most - value, reach)
        return float(min(max(low, least), value)), float(max(min(high, most), value))

    def difference(self, first: Resampled, second: Resampled) -> tuple[float, float]:
        """The 95% interval of the first score less the second, paired on each resample."""
        gap, gaps = first.value - second.value, first.inside - second.inside
        gaps = gaps[~np.isnan(gaps)]
        if self._blocks < 2 or len(self.block) < FEWEST_TO_TELL or not len(gaps):
            return -np.inf, np.inf
        reach = self._t * self._paired_widening * standard_error(gaps)
        return gap - reach, gap + reach

    def tied(self, first: Resampled, second: Resampled) -> bool:
        low, high = self.difference(first, second)
        return low <= 0 <= high or math.isclose(first.value, second.value)

    def as_good(self, score: Resampled, best: Resampled, metric: HeldOutMetric) -> bool:
        """Whether it is tied with a better score, and lies within that score's own interval.

        A few wild predictions widen the paired interval without limit, but not that of the better model.
        """
        low, high = self.interval(best, metric)
        outside = len(self.block) >= FEWEST_TO_TELL and (score.value < low or score.value > high)
        return math.isclose(score.value, best.value) or (self.tied(score, best) and not outside)


def _wilson(share: float, reach: float, pull: float) -> tuple[float, float]:
    """Wilson's interval, for as many rows as the resamples' `reach` suggests, or as there are if fewer.

    With few mistakes or few hits the resamples show too little spread.
    """
    variance = max(share * (1 - share), 0)
    pull = max(pull, reach**2 / variance) if variance > 1e-9 else pull
    centre, half = share + pull / 2, math.sqrt(pull * variance + pull**2 / 4)
    return (centre - half) / (1 + pull), (centre + half) / (1 + pull)


def _skewed(error: float, reach: float) -> float:
    """The upper end on a log scale: a sample that misses rare large errors also understates their spread."""
    return error * math.exp(min(reach / error, math.log(LONGEST_TAIL))) if error > 0 else reach


def after_picking(scores: list[Resampled], metric: HeldOutMetric) -> float:
    """Bootstrap bias-corrected CV (Tsamardinos et al. 2018): pick on a resample, score on the rest.

    `scores` are those of the models in contention. A model with one wild prediction is not: it would be
    picked whenever that row was left out, and then be scored on it.
    """
    sign = 1 if metric.higher_is_better else -1
    inside, outside = (sign * np.array([getattr(s, side) for s in scores]) for side in ("inside", "outside"))
    best = int(np.argmax([sign * s.value for s in scores]))
    picked = outside[np.nan_to_num(inside, nan=-np.inf).argmax(axis=0), np.arange(RESAMPLES)]
    # As a difference from the winner on the same rows: RMSE and R² are biased on few rows, and that cancels.
    loss = picked - outside[best]
    luck = min(0.0, float(np.nanmean(loss))) if np.isfinite(loss).any() else 0.0
    return sign * max(sign * scores[best].value + luck, min(sign * s.value for s in scores))
