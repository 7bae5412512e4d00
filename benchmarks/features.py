"""The wait for every feature: `python -m benchmarks.features [start] [api] [cli] [app] [waits] [--rows N,M]`.

Times are in seconds. In the app they run from the click until Streamlit has finished the page.
`waits` has those with a bound of their own: explaining a row, the first perplexity, and the Data page.
"""

import argparse
import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import mllab
from benchmarks.data_page import made_up
from mllab.core.study import TASKS
from tests.browser import QUIET, compare, serve, settle

READING = 5  # seconds that a person spends on the answer before they open a view
CHART = ".st-key-results :is(.role-mark > *, canvas.marks)"  # a large map is drawn on a canvas
SHOWN = {
    "first score": "document.querySelector('.st-key-leader')",
    "first chart": f"document.querySelector('{CHART}')",
    "all": "document.querySelector('.st-key-answer')",
}
NOTE_FINISH = """() => {
    const app = document.querySelector('[data-test-script-state]');
    document.addEventListener('click', () => window.clicked = performance.now(), true);
    new MutationObserver(() => window.changed = performance.now())
        .observe(app, {attributeFilter: ['data-test-script-state']});
}"""


def table(rows: int, task: str) -> pd.DataFrame:
    """Ten numbers in three loose clusters, a category, and a target for the tasks that need one."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 10)) + 2 * np.eye(10)[random.integers(0, 3, rows)]
    frame = pd.DataFrame(X.round(4)).add_prefix("x").assign(kind=random.choice(list("abcd"), rows))
    y = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + (frame["kind"] == "a") + random.normal(0, 0.5, rows)
    targets = {"regression": y.round(4), "classification": np.where(y > 1, "yes", "no")}
    return frame.assign(y=targets[task]) if task in targets else frame


def timed(action: Callable) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def command(*arguments: object) -> float:
    run = partial(subprocess.run, [sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return timed(run)


@contextlib.contextmanager
def visitor():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 1800})
        page.set_default_timeout(600_000)
        yield page


def start_up() -> dict[str, float]:
    waits = {"import mllab": command("-c", "import mllab"), "--help": command("-m", "mllab", "--help")}
    with visitor() as page:
        for path in ("", "regression"):
            start = time.perf_counter()
            with serve() as server:
                page.goto(f"{server.url}/{path}")
                page.get_by_test_id("stFileUploaderDropzone").first.wait_for()
                waits[f"cold start to /{path}"] = time.perf_counter() - start
    return waits


def through_api(task: str, file: Path) -> dict[str, float]:
    from mllab.api.compare import compare as run
    from mllab.views.view import applicable, sections

    waits = {"compare": timed(lambda: run(task, file)), "again": timed(lambda: run(task, file))}
    results, saved = run(task, file), file.with_suffix(".mllab")
    for view in applicable(results):
        waits[view.id] = timed(partial(sections, results, lambda other, view=view: other is view))
    new = table(100_000, task)
    return waits | {
        "report": timed(results.report),
        "rows": timed(results.rows_csv),
        "final fit": timed(results.predictor),
        "save": timed(lambda: results.save(saved)),
        "load": timed(lambda: mllab.load(saved)),
        "predict 100,000": timed(lambda: results.predictor().predict(new)),
    }


def through_cli(task: str, file: Path) -> dict[str, float]:
    saved, tool = file.with_suffix(".mllab"), partial(command, "-m", "mllab")
    return {
        "inspect": tool("inspect", file),
        "compare": tool("compare", task, file),
        "with report and model": tool("compare", task, file, "--save", saved, "--report", f"{file}.html"),
        "predict": tool("predict", saved, file),
    }


def answered_on(page, action: Callable) -> float:
    action()
    settle(page)
    return page.evaluate("Math.max(changed - clicked, 0) / 1000")


def bounded_waits(folder: Path) -> None:
    """The comparison of the wide table takes minutes."""
    random = np.random.default_rng(0)
    wide = pd.DataFrame(random.normal(size=(20_000, 69)).round(4)).add_prefix("z")
    tables = {
        "regression": pd.concat([wide, table(20_000, "regression")], axis=1),
        "reduction": table(20_000, "reduction"),
        "data, long": made_up(1_000_000, 20),
        "data, wide": made_up(1000, 5000),
    }
    for name, frame in tables.items():
        frame.to_csv(file := folder / "table.csv", index=False, float_format="%.4f")
        with serve(MLLAB_STORE=str(folder)) as server, visitor() as page:
            page.goto(f"{server.url}/{name.partition(',')[0]}")
            page.get_by_test_id("stFileUploaderDropzone").first.wait_for()
            page.wait_for_timeout(3000)
            page.evaluate(NOTE_FINISH)
            page.locator('input[type="file"]').first.set_input_files(file)
            measure = {"regression": _explaining, "reduction": _sweeping}.get(name, _looking)
            show(f"{name}, {len(frame):,} x {frame.shape[1]:,}", measure(page))


def _explaining(page) -> dict[str, float]:
    compare(page)
    page.wait_for_timeout(READING * 1000)
    first = answered_on(page, page.get_by_role("tab", name="Predict").click)
    page.get_by_role("textbox", name="Row id, name or number").fill("7")
    return {"first row": first, "another": answered_on(page, page.locator(".st-key-answer").click)}


def _sweeping(page) -> dict[str, float]:
    compare(page)
    page.get_by_role("tab", name="Perplexity").click()
    shown = "[...document.querySelectorAll('.role-title-text')].some(t => /perplexity 5/.test(t.textContent))"
    first = page.wait_for_function(f"{shown} && (performance.now() - clicked) / 1000", polling=30)
    return {"first map": first.json_value(), "all three": answered_on(page, lambda: None)}


def _looking(page) -> dict[str, float]:
    return {"upload": timed(page.get_by_test_id("stDataFrame").first.wait_for)} | every_view(page)


def every_view(page) -> dict[str, float]:
    settle(page)
    waits = {}
    for tab in page.get_by_role("tab").all()[::-1]:
        waits[tab.inner_text()] = answered_on(page, tab.click)
        for view in page.get_by_role("tabpanel").get_by_role("radio").all()[1:]:
            waits[view.inner_text()] = answered_on(page, view.click)
    return waits


def through_app(task: str, file: Path) -> dict[str, float]:
    with serve(MLLAB_STORE=str(file.parent)) as server, visitor() as page:
        answered = partial(answered_on, page)
        page.goto(f"{server.url}/{task}")
        page.get_by_test_id("stFileUploaderDropzone").first.wait_for()
        page.wait_for_timeout(3000)  # a person takes a moment to find the file
        page.evaluate(NOTE_FINISH)
        go = page.get_by_role("button", name="Compare")
        page.locator('input[type="file"]').first.set_input_files(file)
        waits = {"upload": timed(go.wait_for)}
        settle(page)
        page.wait_for_timeout(1500)  # and to check the choices
        go.click()
        for what, shown in SHOWN.items():
            waits[what] = page.wait_for_function(
                f"{shown} && (performance.now() - clicked) / 1000", polling=30
            ).json_value()
        waits |= every_view(page)
        waits["pick a model"] = answered(page.locator(".st-key-board tr[data-model]").nth(2).click)
        page.get_by_role("combobox", name="Rank by").click()
        waits["rank by"] = answered(page.get_by_role("option").last.click)
        waits["again"] = answered(go.click)
        waits["remove a column"] = answered(page.get_by_role("button", name="Remove x1").first.click)
        page.get_by_role("button", name="Share").click()
        waits["share"] = answered(page.get_by_role("button", name="Create link").click)
        page.reload(wait_until="commit")
        shown = f"{SHOWN['first chart']} && performance.now() / 1000"
        return waits | {"reload": page.wait_for_function(shown, polling=30).json_value()}


def show(name: str, waits: dict[str, float]) -> None:
    print(f"{name}:", ", ".join(f"{what} {wait:.2f}" for what, wait in waits.items()), flush=True)


def main() -> None:
    doors = {"api": through_api, "cli": through_cli, "app": through_app}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["start", "waits", *doors])
    parser.add_argument("--rows", default="1000,20000")
    parser.add_argument("--tasks", default=",".join(TASKS))
    args = parser.parse_args()
    if "start" in args.parts:
        show("start", start_up())
    with tempfile.TemporaryDirectory() as folder:
        if "waits" in args.parts:
            bounded_waits(Path(folder))
        for door in filter(doors.get, args.parts):
            for task in args.tasks.split(","):
                for rows in map(int, args.rows.split(",")):
                    table(rows, task).to_csv(file := Path(folder, f"{task}{rows}.csv"), index=False)
                    show(f"{door}, {task}, {rows:,} rows", doors[door](task, file))


if __name__ == "__main__":
    main()
