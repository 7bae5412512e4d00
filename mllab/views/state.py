"""What a person has chosen while looking at results. None of it changes a fit."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self


class Threshold(NamedTuple):
    """A row is given the class `label` from this probability of it up."""

    label: str | None  # None is the study's positive class
    probability: float

    @property
    def percent(self) -> str:
        return f"{100 * self.probability:.3g}%"


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)
    digest: int = field(init=False)  # stands for the content wherever an upload is written out

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", hash(self.content))


@dataclass
class ViewState:
    view: str = ""  # the id of the open one
    model: str | None = None  # None follows the winner
    thresholds: dict[str, Threshold] = field(default_factory=dict)  # by model
    values: dict[str, Any] = field(default_factory=dict)  # of controls, by "view.control"
    private: dict[str, Any] = field(default_factory=dict)  # the same, for what must stay out of links
    shared: dict[str, Any] = field(default_factory=dict)  # what all views follow, such as clusters' names

    def copy(self) -> Self:
        return replace(
            self,
            thresholds={**self.thresholds},
            values={**self.values},
            shared={**self.shared},
            private={**self.private},
        )

    def public(self) -> dict[str, Any]:
        """As JSON data, for a link or a share."""
        return {name: value for name, value in vars(self).items() if name != "private"}

    @classmethod
    def from_public(cls, data: Any) -> Self:
        """Raises ValueError for what `public` cannot have written. Controls check their own values."""
        match data:
            case {"view": str(view), "model": str() | None as model, "thresholds": dict(), "values": dict()}:
                thresholds = {id: _threshold(given) for id, given in data["thresholds"].items()}
                shared = data.get("shared")
                return cls(
                    view, model, thresholds, data["values"], shared=shared if isinstance(shared, dict) else {}
                )
        raise ValueError("not the state of a view")


def _threshold(given: Any) -> Threshold:
    match given:
        case [str() | None as label, int() | float() as probability] if 0 <= probability <= 1:
            return Threshold(label, probability)
    raise ValueError("not a threshold")
