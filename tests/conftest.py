import os
import shutil
from importlib.util import find_spec

import pytest
from threadpoolctl import threadpool_limits

from tests.browser import QUIET, ROOT, serve


def need(found, reason):
    """Skip on a machine that lacks something; in CI nothing may be skipped."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found


def pytest_runtest_setup(item):
    if "catboost" in item.name.lower():
        need(find_spec("catboost"), "needs CatBoost, which has no build for Python 3.15")


@pytest.fixture(scope="module")
def one_thread():
    """For fits outside the workers. On a busy machine, threads spend their time waiting for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "real").is_dir():
        pytest.skip("needs the public data files in ../shared/real, which are not part of the repository")
    return folder


@pytest.fixture(scope="session")
def chromium():
    path = need(shutil.which("chromium") or shutil.which("chromium-browser"), "needs Chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    store, cache = (str(tmp_path_factory.mktemp(name)) for name in ("store", "cache"))
    with serve(MLLAB_STORE=store, XDG_CACHE_HOME=cache) as running:
        yield running


@pytest.fixture
def page(chromium):
    """A new visitor."""
    context = chromium.new_context(viewport={"width": 1280, "height": 1600}, reduced_motion="reduce")
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()
