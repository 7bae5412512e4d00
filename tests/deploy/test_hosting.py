import os
import shutil
import subprocess
import tomllib
import venv
from importlib.metadata import distribution

import pytest
import streamlit as st
from packaging.requirements import Requirement
from streamlit import config
from streamlit.runtime.secrets import Secrets
from streamlit.testing.v1 import AppTest

from tests.browser import ROOT, answer, answers, free_port, wait_until
from tests.ui.links import share

SIGN_IN = '[auth]\nclient_secret = "hush"\n'


def pinned():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


def test_requirements_pin_every_dependency_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = {pin.name.lower(): str(pin.specifier).removeprefix("==") for pin in pinned()}
    for wanted in map(Requirement, project["dependencies"]):
        assert pins[wanted.name.lower()] in wanted.specifier


def test_with_sign_in_configured_nothing_shows_before_it():
    app = AppTest.from_file(str(ROOT / "streamlit_app.py"), default_timeout=60)
    app.secrets["auth"] = {"client_id": "test"}
    app.query_params["share"] = "0" * 32
    app.run()
    assert [button.label for button in app.button] == ["Sign in"]
    assert not (app.error or app.title or app.exception)


@pytest.fixture
def secrets_file(tmp_path, monkeypatch):
    monkeypatch.setattr(st, "secrets", Secrets())
    monkeypatch.setattr(Secrets, "_maybe_install_file_watchers", lambda self: None)
    usual = config.get_option("secrets.files")
    config.set_option("secrets.files", [str(tmp_path / "secrets.toml")])
    yield tmp_path / "secrets.toml"
    config.set_option("secrets.files", usual)


@pytest.mark.parametrize(
    "content",
    [
        SIGN_IN.encode("utf-8-sig"),
        SIGN_IN.encode("utf-16"),
        rb'MLLAB_STORE = "C:\Users\ann"' + b"\n" + SIGN_IN.encode(),
    ],
)
def test_secrets_that_do_not_parse_let_nobody_in(secrets_file, content):
    secrets_file.write_bytes(content)
    app = AppTest.from_file(str(ROOT / "streamlit_app.py"), default_timeout=60).run()
    assert "secrets file cannot be read" in app.error[0].value and "hush" not in app.error[0].value
    assert not (app.button or app.title or app.exception)


def link_installed(requirements, site):
    """What pip would put there, taken from this environment: the packages and all that they require."""
    seen = set()
    while requirements:
        wanted = requirements.pop()
        found, extras = distribution(wanted.name), {"", *wanted.extras}
        assert found.version in wanted.specifier
        if (key := (found.name, *sorted(extras))) in seen:
            continue
        seen.add(key)
        for top in {line.split(",")[0].split("/")[0] for line in found.read_text("RECORD").splitlines()}:
            if not (site / top).exists():
                (site / top).symlink_to(found.locate_file(top))
        for needed in map(Requirement, found.requires or ()):
            if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in extras):
                requirements.append(needed)


def test_the_app_runs_from_requirements_alone_in_a_clean_environment(page, tmp_path):
    """As on Community Cloud, where mllab itself is not installed. The files are those that Docker copies."""
    app, python = tmp_path / "app", tmp_path / "env/bin/python"
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        if line.startswith("!"):
            (app / line[1:]).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / line[1:]).is_dir() else shutil.copy)(ROOT / line[1:], app / line[1:])
    venv.create(tmp_path / "env", symlinks=True)
    link_installed(pinned(), next(tmp_path.glob("env/lib/*/site-packages")))
    assert subprocess.run([python, "-I", "-c", "import pytest"], capture_output=True).returncode

    port = free_port()
    command = [python, "-P", "-m", "streamlit", "run", "streamlit_app.py", "--server.headless", "true"]
    command += ["--server.address", "127.0.0.1", "--server.port", str(port)]
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    with subprocess.Popen(command, cwd=app, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: answers(f"http://127.0.0.1:{port}/_stcore/health"))
            page.goto(f"http://127.0.0.1:{port}/regression")
            page.get_by_role("button", name="Noisy wave").click()
            assert "the baseline's" in answer(page)
            assert "?study=" in share(page)[0]
        finally:
            server.kill()
