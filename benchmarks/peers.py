"""mllab and its peers in turn on the same tables: `python -m benchmarks.peers [TABLE...]`.

It needs ../shared/bench, and installs each peer into an environment of its own under benchmarks/.work.
mllab runs in a new process each time, and its clock includes loading its libraries and starting its workers.
"""

import argparse
import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

HERE = Path(__file__).parent
BENCH, WORK = HERE.parent.parent / "shared" / "bench", HERE / ".work"
PEERS = {
    "pycaret": ["pycaret", "six"],
    "autogluon": ["autogluon.tabular[lightgbm,catboost,xgboost]"],
    "lazypredict": ["lazypredict", "lightgbm", "xgboost-cpu"],
}
PATIENCE = {"lazypredict": 60}  # seconds; its exact kernel models exhaust the memory on large tables


def run_mllab(table: dict) -> dict:
    import mllab

    train, test = (pd.read_csv(WORK / "tables" / f"{table['name']}.{part}.csv") for part in ("train", "test"))
    truth, regression = test.pop(table["target"]), table["task"] == "regression"
    start = time.perf_counter()
    results = (mllab.compare_regressors if regression else mllab.compare_classifiers)(train, table["target"])
    seconds = time.perf_counter() - start
    results.predict(test[:1])
    figures = {"seconds": seconds, "to_predict": time.perf_counter() - start, "winner": results.best}
    if regression:
        found = results.predict_interval(test)
        figures["covered"] = truth.between(found["low"], found["high"]).mean()
        return figures | {"error": float(np.sqrt(np.mean((truth - found["prediction"]) ** 2)))}
    chances = results.predict_proba(test)
    return figures | {
        "error": -np.log(chances.to_numpy()[test.index, chances.columns.get_indexer(truth)]).mean()
    }


def peer_python(peer: str) -> Path:
    python = WORK / peer / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / peer], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS[peer]], check=True)
    return python


def measured(command: list, patience: float | None = None) -> dict:
    """The JSON line that a runner prints last; nothing if it dies or outlasts our patience."""
    runner = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    with contextlib.suppress(subprocess.TimeoutExpired, IndexError, ValueError):
        return json.loads(runner.communicate(timeout=patience)[0].splitlines()[-1])
    with contextlib.suppress(psutil.Error):
        for process in (*runner.children(recursive=True), runner):
            process.kill()
    return {"seconds": np.nan, "error": np.nan}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--own", action="store_true", help="the tables of benchmarks/tables.json")
    parser.add_argument("--peers", default=",".join(PEERS))
    parser.add_argument("--one", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.one:
        return print(json.dumps(run_mllab(json.loads(args.one))))
    listing = (HERE if args.own else BENCH) / "tables.json"
    subprocess.run(
        [sys.executable, BENCH / "make_tables.py", listing, WORK / "tables"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    rows = {}
    for table in (t for t in json.loads(listing.read_text()) if not args.tables or t["name"] in args.tables):
        row = measured([sys.executable, "-m", "benchmarks.peers", "--one", json.dumps(table)])
        for peer in filter(None, args.peers.split(",")):
            command = [
                peer_python(peer),
                BENCH / "run_peer.py",
                peer,
                listing,
                WORK / "tables",
                table["name"],
            ]
            theirs = measured(command, PATIENCE.get(peer))
            row[f"{peer} s"] = theirs["seconds"]
            row[f"{peer} time/ours"] = theirs["seconds"] / row["seconds"]
            row[f"our error/{peer}"] = row["error"] / theirs["error"]
        rows[table["name"]] = row
        print(table["name"], row, file=sys.stderr, flush=True)
    figures = pd.DataFrame(rows).T.infer_objects()
    figures.loc["geometric mean"] = np.exp(
        np.log(figures.select_dtypes("number").drop(columns="error")).mean()
    )
    print(figures.round(3).to_string(na_rep="–"))


if __name__ == "__main__":
    main()
