"""The versions that a result depends on."""

import platform
from functools import cache
from importlib.metadata import version

from mllab import __version__

LIBRARIES = ("scikit-learn", "lightgbm", "numpy", "scipy", "pandas")


@cache
def versions() -> dict[str, str]:
    return {
        "mllab": __version__,
        "Python": platform.python_version(),
        **{name: version(name) for name in LIBRARIES},
    }
