"""A multilayer perceptron that scales its target and stops on held-out rows.

It is scikit-learn's MLP: ReLU units, Glorot's start, an L2 penalty of `alpha`, and Adam. It is written out
here so that several copies can learn in step, which a small table needs to tell when to stop.
"""

from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from mllab.estimators.base import Supervised
from mllab.estimators.inner import (
    ENOUGH_TO_JUDGE,
    clearly_lower,
    inner_splits,
    row_losses,
    rows_to_judge,
    total_loss,
)

LEARNING_RATE = 0.005  # five times scikit-learn's, since averaging the weights takes out the jitter
MEMORY = 0.7  # of that running average from one epoch to the next: it spans about three
PATIENCE_EPOCHS, PATIENCE_STEPS = 6, 30  # both must pass with no progress; steps count if epochs are short
PROGRESS = 0.002  # a smaller share of the loss is none
BATCHES = 16  # in an epoch, while that leaves each from 64 to 512 rows


class _Network(Supervised):
    """Each inner fold that is needed to judge by has a copy that does not learn from it. They are averaged.

    From about 600 rows one fold is enough, so there is one copy, unless few rows make up most of the loss.
    """

    def __init__(
        self,
        width: int = 64,
        layers: int = 2,
        alpha: float = 0.01,
        epochs: int = 200,
        seed: int = 0,
        extrapolates: bool = False,
    ):
        self.width = width
        self.layers = layers
        self.alpha = alpha
        self.epochs = epochs
        self.seed = seed
        self.extrapolates = extrapolates

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        X, random = X.astype(np.float32), np.random.default_rng(self.seed)
        if self.classes_ is None:
            self.centre_, self.spread_ = float(np.mean(y)), float(np.std(y)) or 1.0
            wanted = ((y[:, None] - self.centre_) / self.spread_).astype(np.float32)
        else:
            wanted = (y[:, None] == self.classes_).astype(np.float32)
        enough = rows_to_judge(y, self.classes_, extrapolates=self.extrapolates)
        checks = [check for _, check in inner_splits(folds, enough)]
        self.layers_, self.epochs_, found = self._learn(X, y, wanted, checks, random)
        self.held_out_ = found[0] if checks else None
        if checks:
            losses = row_losses(y[np.concatenate(checks)], np.concatenate(found), self.classes_)
            enough = rows_to_judge(y, self.classes_, losses)
            if more := [check for _, check in inner_splits(folds, enough)][len(checks) :]:
                further = self._learn(X, y, wanted, more, random)[0]
                pairs = zip(self.layers_, further, strict=True)
                self.layers_ = [(np.vstack([w, v]), np.vstack([b, c])) for (w, b), (v, c) in pairs]
        return self

    def _learn(
        self, X: np.ndarray, y: np.ndarray, wanted: np.ndarray, checks: list[np.ndarray], random: Any
    ) -> tuple[list[tuple[np.ndarray, np.ndarray]], int, list[np.ndarray]]:
        """Trains a copy for each set of rows to check. Gives the layers, epochs and checked outputs."""
        learns = np.ones((len(checks) or 1, len(y), 1), np.float32)
        for copy, check in enumerate(checks):
            learns[copy, check] = 0
        sizes = [X.shape[1], *[self.width] * self.layers, wanted.shape[1]]
        weights = _start(sizes, len(learns), random)
        if self.classes_ is not None:
            _layers(weights, sizes)[-1][1][:] = np.log(wanted.mean(axis=0))
        rows = np.flatnonzero(learns.any(axis=0))
        self.batch_size_ = int(np.clip(len(rows) // BATCHES, 64, 512))
        batches = -(-len(rows) // self.batch_size_)
        adam, average, gradient = _Adam(weights), weights.copy(), np.empty_like(weights)
        current, slopes = _layers(weights, sizes), _layers(gradient, sizes)
        truth = y[np.concatenate(checks)] if checks else y[:0]
        # If a few huge targets make up the loss, a pause in its fall says little.
        erratic = rows_to_judge(y, self.classes_) > len(truth) > ENOUGH_TO_JUDGE
        patience = max(PATIENCE_EPOCHS, PATIENCE_STEPS / batches) * (4 if erratic else 1)
        lowest, since, found = np.inf, 0, list[np.ndarray]()
        best = _layers(average, sizes), 0, found
        for epoch in range(self.epochs):
            for batch in np.array_split(random.permutation(rows), batches):
                self._backpropagate(current, slopes, X[batch], wanted[batch], learns[:, batch])
                adam.step(gradient / len(batch))
            average = MEMORY * average + (1 - MEMORY) * weights if epoch else weights.copy()
            layers = _layers(average, sizes)
            if not checks:
                best = layers, epoch + 1, found
                continue
            found = [
                self._from_last(_activations([(w[copy], b[copy]) for w, b in layers], X[check])[-1])
                for copy, check in enumerate(checks)
            ]
            loss = total_loss(truth, np.concatenate(found), self.classes_)
            since = 0 if loss < (1 - PROGRESS) * lowest else since + 1
            if loss < lowest:
                lowest, best = loss, (layers, epoch + 1, found)
            if since >= patience:
                break
        if erratic:
            early, late = (row_losses(truth, np.concatenate(one), self.classes_) for one in (best[2], found))
            if not clearly_lower(early, late):
                best = layers, epoch + 1, found
        return [(w.copy(), b.copy()) for w, b in best[0]], best[1], best[2]

    def _backpropagate(
        self, layers: list[Any], slopes: list[Any], X: np.ndarray, wanted: np.ndarray, learns: np.ndarray
    ) -> None:
        """Writes the gradient of the rows' summed loss into `slopes`."""
        *inputs, last = _activations(layers, X)
        error = ((last if self.classes_ is None else _softmax(last)) - wanted) * learns
        ones = np.ones((1, len(X)), X.dtype)  # BLAS adds rows up several times as fast as a sum does
        for (w, _), (by_weight, by_bias), before in zip(
            layers[::-1], slopes[::-1], inputs[::-1], strict=True
        ):
            np.matmul(ones, error, out=by_bias)
            np.add(before.mT @ error, self.alpha * w, out=by_weight)
            if before is not X:
                error = error * w.mT if w.shape[-1] == 1 else error @ w.mT.copy()
                error *= before > 0

    def _from_last(self, last: np.ndarray) -> np.ndarray:
        if self.classes_ is None:
            return last[..., 0].astype(float) * self.spread_ + self.centre_
        return np.maximum(_softmax(last.astype(float)), 1e-6)

    def _output(self, X: np.ndarray) -> np.ndarray:
        found = self._from_last(_activations(self.layers_, X)[-1]).mean(axis=0)
        return found if self.classes_ is None else found / found.sum(axis=1, keepdims=True)


class _Adam:
    """Kingma and Ba's method, with their constants. It changes `weights` in place."""

    def __init__(self, weights: np.ndarray):
        self.weights, self.mean, self.square, self.steps = weights, 0 * weights, 0 * weights, 0

    def step(self, gradient: np.ndarray) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient * gradient - self.square)
        rate = LEARNING_RATE * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.weights -= rate * self.mean / (np.sqrt(self.square) + 1e-8)
        if self.steps % 32 == 0:  # a dead unit's numbers decay until they are subnormal, and very slow
            for values in (self.weights, self.mean):
                values[np.abs(values) < 1e-12] = 0


def _start(sizes: list[int], copies: int, random: np.random.Generator) -> np.ndarray:
    """All the weights of each copy in one row. The last layer is zero, so that it starts as the baseline."""
    parts = [random.uniform(-1, 1, (copies, (a + 1) * b)) * np.sqrt(6 / (a + b)) for a, b in pairwise(sizes)]
    return np.hstack([*parts[:-1], 0 * parts[-1]]).astype(np.float32)


def _layers(weights: np.ndarray, sizes: list[int]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Views of each layer's weights and biases."""
    layers, start = [], 0
    for a, b in pairwise(sizes):
        layer = weights[:, start : start + (a + 1) * b].reshape(len(weights), a + 1, b)
        layers.append((layer[:, :-1], layer[:, -1:]))
        start += (a + 1) * b
    return layers


def _softmax(scores: np.ndarray) -> np.ndarray:
    """Class by class, as NumPy is slow along a short last axis."""
    powers = scores.mT.copy()
    powers -= powers.max(axis=-2, keepdims=True)
    return (np.exp(powers, out=powers) / powers.sum(axis=-2, keepdims=True)).mT


def _activations(layers: list[Any], X: np.ndarray) -> list[np.ndarray]:
    found = [X]
    for w, b in layers[:-1]:
        units = found[-1] @ w
        units += b
        found.append(units.clip(0, np.inf, out=units))
    return [*found, found[-1] @ layers[-1][0] + layers[-1][1]]


class NetworkRegressor(RegressorMixin, _Network):
    """It learns the standardised target, and predicts in the target's own units."""


class NetworkClassifier(ClassifierMixin, _Network):
    """Its last layer gives each class a probability."""
