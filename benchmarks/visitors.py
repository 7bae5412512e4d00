"""Many visitors on one server, and links on one that has just restarted.

python -m benchmarks.visitors [memory] [together] [visits] [fairness] [links] [crowding]
"""

import contextlib
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.visitor import Visitor
from mllab.api.compare import compare
from mllab.sharing.packing import pack_share
from mllab.store.keys import token_of
from mllab.store.shares import Store
from tests.browser import QUIET, free_port, serve

# A browser's upload carries a token that this client has no cookie jar for.
SETTINGS = {"STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false"}


def table(rows: int, seed: int, scale: float = 1) -> bytes:
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 8))
    y = scale * (np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + X[:, 3] + rng.normal(0, 0.3, rows))
    frame = pd.DataFrame(X, columns=list("abcdefgh")).assign(kind=rng.choice(list("pqrs"), rows), y=y)
    return frame.round(4).to_csv(index=False).encode()


def visit(server, content: bytes) -> tuple[pd.Series, float]:
    visitor = Visitor(server.url)
    try:
        return visitor.compare(content)
    finally:
        visitor.leave()


def megabytes(server) -> float:
    """Of the server and its workers, counting once what they share."""
    total, parent = 0, psutil.Process(server.pid)
    for process in (parent, *parent.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def memory(server) -> None:
    with ThreadPoolExecutor() as threads:
        done, peak = threads.submit(visit, server, table(20_000, 0)), 0.0
        while not done.done():
            peak = max(peak, megabytes(server))
            time.sleep(0.1)
    done.result()
    print(f"20,000 rows: at most {peak:.0f} MB in all (aim: 1,000)")


def together(server) -> None:
    """Each file has its own scale, so a visitor who was given another's results would notice."""
    files = [table(200, seed, 2.0**seed) for seed in range(10)]
    with ThreadPoolExecutor(10) as threads:
        found = list(threads.map(lambda content: visit(server, content), files))
    right, slowest = 0, max(seconds for _, seconds in found)
    for content, (board, _) in zip(files, found, strict=True):
        alone = compare("regression", content, models=["baseline", "ridge"]).leaderboard
        right += np.allclose(board[alone.index], alone["rmse"], rtol=0.01) and "blend" in board
    print(f"10 visitors at once: {right} got their own right results, the last in {slowest:.1f} s")


def fairness(server) -> None:
    usual = statistics.median(visit(server, table(1000, seed))[1] for seed in (20, 21, 22))
    huge = Visitor(server.url)
    huge.upload(table(200_000, 23))
    huge.press("Compare")
    with ThreadPoolExecutor() as threads:
        watching = threads.submit(huge.leaderboard)
        time.sleep(4)
        beside = [visit(server, table(1000, seed))[1] for seed in (24, 25)]
        assert not watching.done(), "the huge job ended too soon to tell"
        huge.leave()
    times = " and ".join(f"{seconds / usual:.1f}" for seconds in beside)
    print(f"1,000 rows beside 200,000: {times} times its usual {usual:.1f} s (aim: at most 3)")


def visits(server) -> None:
    """Each uploads a file and compares. Files recur, so that the time goes on visits and not on fitting."""
    sizes = []
    for number in range(100):
        visit(server, table(1000, 10 + number % 2))
        sizes.append(megabytes(server))
    print(
        "Megabytes after 10, 25, 50, 75 and 100 visits:",
        *(f"{sizes[n - 1]:.0f}" for n in (10, 25, 50, 75, 100)),
    )


def crowding() -> None:
    """On a server of 1,000 MB, one visitor uploads 234 MB and presses nothing; another compares 60 rows."""
    header, _, rows = table(20_000, 40).partition(b"\n")
    large = header + b"\n" + rows * (234_000_000 // len(rows))
    with serve(MLLAB_MEMORY="1000", MLLAB_WORKERS="2", **SETTINGS) as server:
        visit(server, table(50, 41))
        first = Visitor(server.url)
        first.upload(large)
        board, _ = visit(server, table(60, 42))
        print(f"234 MB upload: {first.errors() or 'accepted'}")
        print(f"60 rows beside it: {len(board)} models have scores")
        print(f"The server and its workers then hold {megabytes(server):.0f} MB")
        first.leave()


def links() -> None:
    """Beside a link that leads nowhere, on a warm server: the time that the browser needs for any page."""
    results, port = compare("regression", table(5000, 30), models=["ridge", "decision_tree"]), free_port()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)

        def seconds_to(text: str, address: str) -> float:
            with browser.new_context() as context:
                page, start = context.new_page(), time.perf_counter()
                page.goto(address, wait_until="commit")
                page.wait_for_function("text => document.body?.textContent.includes(text)", arg=text)
                return time.perf_counter() - start

        for kind, with_data in {"results only": False, "with data": True}.items():
            Store(folder, 1e9).save(kind, pack_share(results, with_data), 1)
            with serve(port, MLLAB_STORE=folder) as server:
                cold = seconds_to("the baseline's", f"{server.url}/regression?share={token_of(kind)}")
                time.sleep(4)
                floor = seconds_to("does not work", f"{server.url}/regression?share=")
            print(f"Link, {kind}, after a restart: {cold:.1f} s (aim: 2); an empty page takes {floor:.1f} s")


def main() -> None:
    with_own_server, on_one_server = [links, crowding], [memory, together, visits, fairness]
    asked = sys.argv[1:] or [part.__name__ for part in with_own_server + on_one_server]
    for part in with_own_server:
        if part.__name__ in asked:
            part()
    if loads := [part for part in on_one_server if part.__name__ in asked]:
        with serve(**SETTINGS) as running:
            visit(running, table(100, 99))
            for part in loads:
                part(running)


if __name__ == "__main__":
    main()
