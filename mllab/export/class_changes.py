"""How the classes inside saved models have changed, by the format in which each change came."""

from collections.abc import Callable
from typing import Any

import numpy as np


def _network_layers(network: dict[str, Any]) -> None:
    """It held one of scikit-learn's, which gives two classes a single output."""
    if (old := network.pop("network_", None)) is None:  # the unfitted pattern of a committee
        return
    layers = [(w[None], b[None, None]) for w, b in zip(old.coefs_, old.intercepts_, strict=True)]
    if old.out_activation_ == "logistic":
        w, b = (np.concatenate([0 * part, part], axis=-1) for part in layers.pop())
        layers.append((w, b))
    network["layers_"] = layers


# Old dotted name to new, of a class or of a whole module.
RENAMED: dict[int, dict[str, str]] = {
    2: {},
}


def _own_scale(joint: dict[str, Any]) -> None:
    """The regions were measured on the scale of the model of the numbers."""
    joint["centre_"], joint["spread_"] = joint["model_"].centre_, joint["model_"].spread_


# By a class's present dotted name, a function that brings an older instance's attributes up to date, in
# place. It serves subclasses too. The objects inside the instance are upgraded before it, and a
# constructor parameter that is still missing afterwards gets its default.
UPGRADED: dict[int, dict[str, Callable[[dict[str, Any]], None]]] = {
    2: {
        "mllab.estimators.network._Network": _network_layers,
        "mllab.estimators.boosting.BoostingRegressor": lambda old: old.update(floor_=-np.inf),
        "mllab.estimators.neighbours.NeighboursClassifier": lambda old: old.update(spare_=0.1),
        "mllab.estimators.ridge.AutoRidge": lambda old: old.update(classes_=None),
        "mllab.estimators.descent.GradientDescentRegressor": lambda old: old.update(classes_=None),
        "mllab.estimators.joint.JointDensity": _own_scale,
    },
}
