"""A multilayer perceptron that scales its target and stops on held-out rows."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.neural_network import MLPClassifier, MLPRegressor

from mllab.estimators.inner import classes_of, folds_or_default, output, total_loss

FEWEST_FOR_BATCHES = 300
PATIENCE = 6  # epochs
MEMORY = 0.7  # of the running average of the weights, from one epoch to the next


class _Network(BaseEstimator):
    def __init__(
        self, width: int = 64, layers: int = 2, alpha: float = 0.01, epochs: int = 100, seed: int = 0
    ):
        self.width = width
        self.layers = layers
        self.alpha = alpha
        self.epochs = epochs
        self.seed = seed

    def fit(self, X: np.ndarray, y: np.ndarray, inner_folds: np.ndarray | None = None) -> Self:
        self.classes_ = classes_of(self, y)
        check = folds_or_default(inner_folds, y, self.classes_ is not None) == 0
        X = np.asarray(X, np.float32)
        if self.classes_ is None:
            self.centre_, self.spread_ = float(np.mean(y)), float(np.std(y)) or 1.0
            y = ((y - self.centre_) / self.spread_).astype(np.float32)
        kind = MLPRegressor if self.classes_ is None else MLPClassifier
        self.network_ = kind(
            hidden_layer_sizes=(self.width,) * self.layers, alpha=self.alpha, random_state=self.seed
        )
        self.held_out_ = None
        # L-BFGS grows too slow with very many weights.
        if (len(y) < FEWEST_FOR_BATCHES and X.shape[1] < 200) or check.all():
            # Too few rows to spare any: a firmer penalty does the work of stopping early.
            self.network_.set_params(solver="lbfgs", alpha=30 * self.alpha, max_iter=self.epochs).fit(X, y)
        else:
            self._descend(X[~check], y[~check], X[check], y[check])
            self.held_out_ = self._output(X[check])
        return self

    def _descend(self, X: np.ndarray, y: np.ndarray, X_check: np.ndarray, y_check: np.ndarray) -> None:
        """Adam, keeping the best running average of the weights, which is steadier than the last step."""
        network, classes = self.network_, {} if self.classes_ is None else {"classes": self.classes_}
        network.set_params(batch_size=int(np.clip(len(y) // 16, 64, 512)), learning_rate_init=0.005)
        average: list[np.ndarray] = []
        best, lowest, since = average, np.inf, 0
        for _ in range(self.epochs):
            network.partial_fit(X, y, **classes)
            current = [*network.coefs_, *network.intercepts_]
            average = [
                MEMORY * old + (1 - MEMORY) * new
                for old, new in zip(average or current, current, strict=True)
            ]
            self._set_weights(average)
            loss = total_loss(y_check, output(network, X_check, self.classes_), self.classes_)
            self._set_weights(current)
            since = 0 if loss < lowest * 0.998 else since + 1
            if loss < lowest:
                best, lowest = average, loss
            if since >= PATIENCE:
                break
        self._set_weights(best)
        del network._optimizer  # it is larger than the network, and of no use now

    def _set_weights(self, weights: list[np.ndarray]) -> None:
        self.network_.coefs_, self.network_.intercepts_ = (
            weights[: self.layers + 1],
            weights[self.layers + 1 :],
        )

    def _output(self, X: Any) -> np.ndarray:
        found = output(self.network_, np.asarray(X, np.float32), self.classes_)
        return found * self.spread_ + self.centre_ if self.classes_ is None else found


class NetworkRegressor(RegressorMixin, _Network):
    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._output(X)


class NetworkClassifier(ClassifierMixin, _Network):
    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self._output(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        assert self.classes_ is not None
        return self.classes_[self._output(X).argmax(axis=1)]
