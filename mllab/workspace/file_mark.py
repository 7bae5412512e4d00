"""Tells a saved workspace from a table, with nothing slow to import."""

MANIFEST = "mllab-workspace.json"


def is_workspace(content: bytes) -> bool:
    """Its manifest is the first member, whose name a zip holds at this place."""
    return content.startswith(b"PK") and content.startswith(MANIFEST.encode(), 30)
