import os
import shutil
import subprocess
import sys
import tomllib

from packaging.requirements import Requirement
from streamlit.testing.v1 import AppTest

from tests.browser import ROOT, answer, answers, free_port, wait_until
from tests.ui.links import share


def test_requirements_pin_every_dependency_within_its_range():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.lower().split("==") for line in lines if not line.startswith("#"))
    for wanted in map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ):
        assert pins[wanted.name.lower()] in wanted.specifier


def test_with_sign_in_configured_nothing_shows_before_it():
    app = AppTest.from_file(str(ROOT / "streamlit_app.py"), default_timeout=60)
    app.secrets["auth"] = {"client_id": "test"}
    app.query_params["share"] = "0" * 32
    app.run()
    assert [button.label for button in app.button] == ["Sign in"]
    assert not (app.error or app.title or app.exception)


def test_the_app_runs_from_requirements_alone_in_a_clean_environment(page, tmp_path):
    """As on Community Cloud, where mllab itself is not installed. The files are those that Docker copies."""
    app, python = tmp_path / "app", tmp_path / "env/bin/python"
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        if line.startswith("!"):
            (app / line[1:]).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / line[1:]).is_dir() else shutil.copy)(ROOT / line[1:], app / line[1:])
    uv = shutil.which("uv", path=os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]))
    subprocess.run(
        [sys.executable, "-m", "venv", *["--without-pip"] * bool(uv), tmp_path / "env"], check=True
    )
    install = [uv, "pip", "install", "--python", python] if uv else [python, "-m", "pip", "install"]
    subprocess.run([*install, "-q", "-r", app / "requirements.txt"], check=True)

    port = free_port()
    command = [tmp_path / "env/bin/streamlit", "run", "streamlit_app.py", "--server.headless", "true"]
    command += ["--server.address", "127.0.0.1", "--server.port", str(port)]
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    with subprocess.Popen(command, cwd=app, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: answers(f"http://127.0.0.1:{port}/_stcore/health"))
            page.goto(f"http://127.0.0.1:{port}/regression")
            page.get_by_role("button", name="Noisy wave").click()
            assert "is best" in answer(page)
            assert "?study=" in share(page)[0]
        finally:
            server.kill()
    shutil.rmtree(tmp_path / "env")
