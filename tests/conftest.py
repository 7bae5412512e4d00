import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def need(found, reason):
    """Skip on a machine that lacks something; in CI nothing may be skipped."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    need(folder.is_dir(), "needs the real data files in ../shared")
    return folder
