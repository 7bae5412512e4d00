"""Brings the choices in a link, a share or a saved model of format 1 up to date."""

from typing import Any

FORESTS = ("random_forest", "extra_trees", "bagged_trees")


def upgrade_choices(choices: dict[str, Any]) -> dict[str, Any]:
    """Format 1 wrote out the forests' default of 50 trees. By default they now find their own number."""

    def upgraded(model: Any) -> Any:
        match model:
            case {"model": str() as id, "params": {"trees": 50} as params} if id in FORESTS:
                return model | {"params": {**params, "trees": None}}
        return model

    if not isinstance(choices.get("models"), list):
        return choices
    return choices | {"models": list(map(upgraded, choices["models"]))}
