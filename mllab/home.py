"""Where the app's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel bundles them inside the package; a checkout has them beside it.
APP_HOME = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
