"""The versions that a result depends on."""

import platform
from functools import cache
from importlib.metadata import version

from mllab import __version__


@cache
def versions() -> dict[str, str]:
    libraries = ("scikit-learn", "lightgbm", "numpy", "scipy", "pandas")
    return {
        "mllab": __version__,
        "Python": platform.python_version(),
        **{name: version(name) for name in libraries},
    }
