"""Trials that leave a trace in a folder, so that a test can see what ran, where, and whether it stopped."""

import ctypes
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil

from mllab.core.study import Entry, Study
from mllab.core.trial import Problem, Trial
from mllab.engine.run import Run


def new_problem(rows=()):
    return Problem(uuid.uuid4().hex, Study("regression", (), ()), rows, [])


def trial(function, id, folder="", **arguments):
    return Trial(function, Entry(id, id), {"folder": str(folder), **arguments})


def values_of(function, rows=()):
    run = Run(new_problem(rows), [trial(function, "only")])
    assert run.wait(120) and run.outcomes[0].status == "ok", run.outcomes[0].reason
    return run.outcomes[0].values


def pids(folder, id):
    """The process of each time that a trial of this entry began."""
    return [int(file.name.split(".")[1]) for file in Path(folder).glob(f"{id}.*")]


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def descendants(pid=None):
    """The living ones, however many launchers and fork servers lie between."""
    return {child.pid for child in psutil.Process(pid).children(recursive=True) if alive(child.pid)}


def _trace(entry, folder):
    if folder:
        Path(folder, f"{entry.id}.{os.getpid()}.{uuid.uuid4().hex}").touch()


def square(problem, entry, folder, number=0):
    _trace(entry, folder)
    print("chatter, which must not get into the answer")
    return {"square": number**2, "threads": os.environ["OMP_NUM_THREADS"]}


def of_fold(problem, entry, folder, fold):
    time.sleep(0.03)
    return {"worker": os.getpid()}


def held(problem, entry, folder, number=0):
    """Goes on until the test makes the file `go`."""
    _trace(entry, folder)
    while not Path(folder, "go").exists():
        time.sleep(0.02)
    return {"square": number**2}


def deaf(problem, entry, folder):
    """C code that never lets another Python thread run."""
    _trace(entry, folder)
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(600_000)
    else:
        ctypes.PyDLL(None).sleep(600)


def beating(problem, entry, folder):
    """Adds to a file for as long as it runs."""
    with Path(folder, "beats").open("ab", buffering=0) as beats:
        _trace(entry, folder)
        while beats.write(b"."):
            time.sleep(0.005)


def with_helper(problem, entry, folder):
    with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]) as helper:
        Path(folder, f"helper.{helper.pid}").touch()


def crash(problem, entry, folder, number=0):
    os._exit(1)


def greedy(problem, entry, folder):
    hoard = []
    for _ in range(100):
        hoard.append(b"x" * 20_000_000)
        time.sleep(0.02)
    return {}


def complain(problem, entry, folder, error):
    raise error


class Arrivals:
    """Stands in for the rows, and notes each process that receives them."""

    def __init__(self, folder, first=True):
        self.folder = folder
        if not first:
            _trace(Entry("table", ""), folder)

    def __len__(self):
        return 0

    def __reduce__(self):
        return Arrivals, (self.folder, False)
