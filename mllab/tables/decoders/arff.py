"""Weka's ARFF, by the reader that scikit-learn keeps for OpenML. SciPy's takes no strings or accents."""

import importlib.util
import re
import runpy
from pathlib import Path
from typing import Any

from mllab.core.errors import InputError
from mllab.tables import limits

ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+("[^"\n]*"|'[^'\n]*'|[^\s{]+)[ \t]*(.*)$""")


def decode(data: bytes) -> tuple[list[tuple[str, Any]], list[list[Any]]]:
    """Each attribute's name with its type or levels, and the rows."""
    text = ATTRIBUTE.sub(_declaration, data.decode().replace("\r\n", "\n"))
    text = re.sub(r"(?im)^[ \t]*@relation\b.*$", "@relation table", text)
    library = _library()
    try:
        content = library["loads"](text)
    except library["ArffException"] as error:
        raise InputError(f"The ARFF file breaks its format on line {error.line}. Mend that line.") from None
    limits.check_shape(len(content["data"]), len(content["attributes"]), len(data))
    return content["attributes"], content["data"]


def _library() -> dict[str, Any]:
    """The one module by itself: importing it through scikit-learn would take a second."""
    package = importlib.util.find_spec("sklearn")
    assert package and package.origin
    return runpy.run_path(str(Path(package.origin).parent / "externals" / "_arff.py"))


def _declaration(found: re.Match[str]) -> str:
    """The library knows no dates, and cuts the decimals off "integer", which to Weka is any number."""
    name, kind = found.groups()
    if re.match("(?i)date|string", kind):
        kind = "string"
    elif re.match("(?i)integer|real|numeric", kind):
        kind = "numeric"
    return f"@attribute {name} {kind}"
