"""Visitors who reload, close their tab, or outlast the server."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from streamlit.testing.v1 import AppTest

from tests.browser import ROOT, answers, free_port, settle, wait_until
from tests.engine.fits import alive, pids


@contextmanager
def serve(port, traces):
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "tests/deploy/kept_app.py",
        "--server.port",
        str(port),
    ]
    command += ["--server.address", "127.0.0.1", "--server.headless", "true"]
    env = {**os.environ, "PYTHONPATH": str(ROOT), "TRACES": str(traces), "MLLAB_WORKERS": "1"}
    with subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: answers(f"http://127.0.0.1:{port}/_stcore/health"))
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    return tmp_path_factory.mktemp("traces")


@pytest.fixture(scope="module")
def url(chromium, traces):
    with serve(free_port(), traces) as address:
        yield address


def sees(page, text):
    page.get_by_text(text).wait_for()


def press(page, label):
    page.get_by_role("button", name=label).click()


def upload(page):
    page.locator('input[type="file"]').set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": b"a,b\n1,2"}
    )
    sees(page, "holds 7 bytes")


def test_work_outlasts_its_tab_and_comes_back_to_that_browser_alone(url, traces, page, chromium):
    page.goto(url)
    upload(page)
    sees(page, "uploads held: 0")
    press(page, "Fit")
    wait_until(lambda: pids(traces, "held"))
    assert page.url == url
    page.goto("about:blank")
    with chromium.new_context() as stranger:
        other = stranger.new_page()
        other.goto(url)
        sees(other, "holds 0 bytes")
    assert alive(*pids(traces, "held"))
    (traces / "go").touch()
    page.go_back()
    sees(page, "holds 7 bytes")
    sees(page, "fit: ok")


def test_the_app_works_where_storage_is_blocked(url, page):
    page.add_init_script(
        """for (const name of ["getItem", "setItem"]) {
            const usual = Storage.prototype[name];
            Storage.prototype[name] = function (key, value) {
                if (key.startsWith("mllab")) throw new DOMException("blocked", "SecurityError");
                return usual.call(this, key, value);
            };
        }"""
    )
    page.goto(url)
    upload(page)
    sees(page, "width: 1280")
    assert page.locator(".st-key-browser-record").evaluate("box => getComputedStyle(box).display") == "none"


def test_a_restart_is_told_once_and_the_keys_of_shares_outlast_it(page, traces):
    port = free_port()
    with serve(port, traces) as url:
        page.goto(url)
        for key in ("key0", "key1"):
            press(page, "Remember")
            sees(page, key)
        press(page, "Forget")
        sees(page, "shares: [('key1', '名</script>')]")
        upload(page)
        settle(page)
    with serve(port, traces):
        sees(page, "the server has restarted")
        settle(page)
        page.reload()
        sees(page, "shares: [('key1', '名</script>')]")
        assert not page.get_by_text("the server has restarted").count()


def test_each_signed_in_user_of_one_browser_has_a_workspace_of_their_own(monkeypatch):
    def page():
        from types import SimpleNamespace

        import streamlit as st

        from mllab.ui.hosting.workspaces import workspace_for

        work, _ = workspace_for("one browser", lambda: SimpleNamespace(nbytes=0, owner=st.user["sub"]))
        st.text(work.owner)

    def owner_seen_by(name):
        monkeypatch.setattr("streamlit.user", {"is_logged_in": True, "sub": name})
        return AppTest.from_function(page, default_timeout=60).run().text[0].value

    assert [owner_seen_by(name) for name in ("ann", "bo", "ann")] == ["ann", "bo", "ann"]
