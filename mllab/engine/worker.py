"""The worker program: reads pickled requests from its parent and answers each with an outcome.

It is started as a module of its own, so that the user's script is never run a second time.
"""

import contextlib
import ctypes
import gc
import os
import pickle
import queue
import signal
import sys
import threading
from importlib import import_module
from pathlib import Path
from typing import IO

from mllab.core.importing import quick_imports

READY = b"ready"
PR_SET_PDEATHSIG = 1


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """The next message; empty once the other side has gone."""
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    return message if len(message) == size else b""


def _listen(inbox: "queue.SimpleQueue[bytes]") -> None:
    while message := receive(sys.stdin.buffer):
        inbox.put(message)
        del message
    os._exit(0)  # the parent has gone, so a fit in progress is of no use


def _be_expendable() -> None:
    """Die with the parent even in a fit that blocks `_listen`, and before the parent if memory runs out."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
            Path("/proc/self/oom_score_adj").write_text("1000")


def main(preload: list[str]) -> None:
    _be_expendable()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a model prints must not get into the answers
    with quick_imports():
        for module in preload:
            import_module(module)
        gc.freeze()
    import cloudpickle

    from mllab.engine.job import UNCOPYABLE, log, perform

    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox,), daemon=True).start()
    send(answers, READY)
    problem = None
    while True:
        # A user's estimator may come from a folder that joined the parent's path after this worker began.
        sys.path[:], new = pickle.loads(inbox.get())
        problem = new or problem  # it replaces the last one, so no table stays behind for long
        assert problem is not None
        try:
            answer = cloudpickle.dumps(perform(problem, pickle.loads(inbox.get())))
        except Exception:
            log.warning("a model could not travel between processes", exc_info=True)
            answer = pickle.dumps(UNCOPYABLE)
        send(answers, answer)
        del answer


if __name__ == "__main__":
    main(sys.argv[1:])
