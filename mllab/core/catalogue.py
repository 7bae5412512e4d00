"""Descriptions of models, their parameters and metrics. Forms, checks and docs follow from them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

from mllab.core.errors import InputError
from mllab.core.wording import figure, percentage

Capability = Literal[
    "baseline",  # looks at no column: the score to beat
    "blend",  # averages the other entries, and is never fitted by itself
    "coefficients",  # linear in the prepared columns
    "powers",  # linear in powers and products of the prepared columns
    "log_link",  # its equation gives the logarithm of the target
    "log_odds",  # with two classes, its equation gives the log-odds
    "penalty_path",  # its coefficients can be followed as the penalty grows
    "sparse",  # its penalty sets coefficients to exactly zero
    "descent",  # fitted by gradient descent, whose cost can be followed step by step
    "rules",  # a single tree
    "margin",  # a support vector classifier
    "text_only",  # reads text columns and no others
    "lightgbm",  # runs on LightGBM where that loads
    "mixture",  # made of Gaussian components
    "own_k",  # finds its own number of clusters, and may call rows noise
    "neighbour_graph",  # links each row to its nearest, so copies of a row are merged first
    "dendrogram",  # its clusters are cuts through one tree
    "new_rows",  # a map that can place rows it has not seen
    "among_neighbours",  # it places them by their neighbours' points, with no model of its own
    "loadings",  # a map whose axes are weighted sums of the columns
    "kernel",  # a kernel density, with a bandwidth
    "bins",  # a histogram
    "single_gaussian",  # the plainest density, against which others are measured
    "many_columns",  # a default only from three measured columns
]


@dataclass(frozen=True)
class Param:
    """A number within bounds, or one of some choices. A default of None means "chosen for you"."""

    name: str
    label: str
    default: Any = None
    low: float = 0
    high: float = 0
    choices: tuple[Any, ...] = ()
    search: tuple[Any, ...] = ()  # values worth trying, for tuning and for parameter curves

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def check(self, value: Any, owner: str) -> Any:
        """The value as plain JSON data, if it is allowed."""
        if value is None:
            return self.default
        if self.choices:
            if isinstance(value, str | Real) and value in self.choices:
                return self.choices[self.choices.index(value)]
            allowed = "one of " + ", ".join(map(str, self.choices))
        else:
            if isinstance(value, Real) and self.low <= float(value) <= self.high:
                if not self.whole:
                    return float(value)
                if float(value).is_integer():
                    return int(float(value))
            allowed = f"a {'whole ' if self.whole else ''}number from {self.low:,} to {self.high:,}"
        raise InputError(f"{owner}: {self.name} cannot be {value!r}. Give {allowed}.")


def resolve(params: Iterable[Param], given: Mapping[str, Any], owner: str) -> dict[str, Any]:
    """Every parameter's value: the given ones checked, the rest at their defaults."""
    known = {param.name: param for param in params}
    for name in given:
        if name not in known:
            raise InputError(f"{owner} has no setting {name!r}. It has: {', '.join(known) or 'none'}.")
    return {name: param.check(given.get(name), owner) for name, param in known.items()}


@dataclass(frozen=True)
class Shortcut:
    """What a model does in place of a full fit on a table of more than `beyond` rows."""

    beyond: int
    tag: str  # for the row's name, such as "on 50,000 rows"
    does: str  # completes a sentence that starts with the model's name
    sample: int | None = None  # it learns from a seeded sample of this many rows


@dataclass(frozen=True)
class Model:
    id: str
    label: str
    about: str  # one plain line
    build: Callable[..., Any]  # its task decides what it is called with, besides the parameters
    params: tuple[Param, ...] = ()
    can: tuple[Capability, ...] = ()  # what views and scoring ask, in place of its id
    default: bool = True  # runs unless the user picks models
    cost: float = 1  # rough relative fitting time; cheap models run first
    recipe: str = "scaled"  # how its columns are prepared
    no_negatives: bool = False  # in the target
    row_limit: int | None = None  # it is fitted on a seeded sample beyond this
    shortcut: Shortcut | None = None


@dataclass(frozen=True)
class Metric:
    id: str
    label: str
    about: str
    higher_is_better: bool = True
    is_share: bool = field(default=False, kw_only=True)  # shown as a percentage

    @property
    def in_a_sentence(self) -> str:
        return self.label.lower() if self.label[1:].islower() else self.label

    def written(self, score: float) -> str:
        return percentage(score) if self.is_share else figure(score)

    def better(self, score: float, than: float) -> bool:
        return score > than if self.higher_is_better else score < than


def by_id(*items: Any) -> dict[str, Any]:
    return {item.id: item for item in items}
