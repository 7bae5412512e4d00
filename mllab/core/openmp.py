"""The wheels of LightGBM and XGBoost need an OpenMP library from the system, which pip cannot install."""

import sys
from importlib import import_module

CURES = {
    "darwin": ("libomp", "Run `brew install libomp`"),
    "win32": ("vcomp140.dll", "Install Microsoft's Visual C++ Redistributable"),
    "linux": ("libgomp", "Install the package libgomp1 or libgomp"),
}


def loads(package: str) -> bool:
    try:
        import_module(package)
    except OSError, ValueError:  # LightGBM's error, and XGBoost's
        return False
    return True


def why_it_cannot_load(name: str) -> str:
    library, cure = CURES.get(sys.platform, CURES["linux"])
    return f"{name} cannot load, because this computer lacks {library}. {cure}, then start mllab again."
