"""A real server on this computer, and a real browser to drive it."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parent.parent
# An emulated graphics card takes more processor time than the app does.
QUIET = [
    "--disable-gpu",
    "--disable-smooth-scrolling",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def answers(url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=2).status == 200
    except OSError:
        return False


@contextmanager
def serve(port=None, command=(sys.executable, "-m", "mllab"), cwd=ROOT, **environment):
    """Yields the process of `mllab app`, with its address as `.url`."""
    port = port or free_port()
    env = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true", **environment}
    server = subprocess.Popen(
        [*command, "app", "--port", str(port)], cwd=cwd, env=env, stdout=subprocess.DEVNULL
    )
    server.url = f"http://127.0.0.1:{port}/{environment.get('STREAMLIT_SERVER_BASE_URL_PATH', '')}".rstrip(
        "/"
    )
    try:
        wait_until(lambda: answers(f"{server.url}/_stcore/health"))
        yield server
    finally:
        server.kill()
        server.wait()


def settle(page):
    """Wait for the script to finish, and check that nothing went wrong."""
    page.wait_for_timeout(300)
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    assert not page.get_by_test_id("stException").count()
    assert not page.get_by_text("Something went wrong").count()


def upload(page, path):
    page.locator('input[type="file"]').first.set_input_files(path)
    page.get_by_role("button", name="Compare").wait_for()
    settle(page)


def answer(page):
    """The answer's sentence, once the comparison has finished."""
    page.locator(".st-key-answer").wait_for()
    settle(page)
    return page.locator(".st-key-answer").inner_text()


def compare(page):
    page.get_by_role("button", name="Compare").click()
    page.wait_for_timeout(500)
    return answer(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def open_tab(page, title, view=None):
    """A group of views, and then one of them."""
    page.get_by_role("tab", name=title, exact=True).click()
    settle(page)
    if view:
        page.get_by_role("radio", name=view, exact=True).click()
        settle(page)


def close_dialog(page):
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    page.get_by_role("dialog").wait_for(state="detached")
    settle(page)


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def saved(frame, folder, name="table.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name
