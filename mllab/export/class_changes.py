"""How the classes inside saved models have changed, by the format in which each change came."""

from collections.abc import Callable
from typing import Any

# Old dotted name to new, of a class or of a whole module.
RENAMED: dict[int, dict[str, str]] = {
    2: {},
}

# By a class's present dotted name, a function that brings an older instance's attributes up to date, in
# place. It serves subclasses too. The objects inside the instance are upgraded before it, and a
# constructor parameter that is still missing afterwards gets its default.
UPGRADED: dict[int, dict[str, Callable[[dict[str, Any]], None]]] = {
    2: {},
}
