"""The worker program: reads pickled requests from its parent and answers each with an outcome.

It is started as a module of its own, so that the user's script is never run a second time.
"""

import os
import pickle
import queue
import sys
import threading
from importlib import import_module
from typing import IO

READY = b"ready"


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


def main(preload: list[str]) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a model prints must not get into the answers
    for module in preload:
        import_module(module)
    import cloudpickle

    from mllab.core.trial import Outcome
    from mllab.engine.job import log, perform

    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox,), daemon=True).start()
    send(answers, READY)
    problem = None
    while True:
        # A new problem replaces the last one, so no table stays behind for long.
        problem = pickle.loads(inbox.get()) or problem
        assert problem is not None
        try:
            answer = cloudpickle.dumps(perform(problem, pickle.loads(inbox.get())))
        except Exception:
            log.warning("a model could not travel between processes", exc_info=True)
            answer = pickle.dumps(Outcome("failed", "It cannot be copied to or from a worker process."))
        send(answers, answer)
        del answer


if __name__ == "__main__":
    main(sys.argv[1:])
