"""How far a run has come, in a notebook or on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Progress = Callable[[float], None] | bool | None
PATIENCE = 1.0  # seconds; a bar that came and went sooner would only flicker


@contextmanager
def watching(progress: Progress, doing: str = "Fitting") -> Iterator[Callable[[float], None]]:
    """A function to tell the share done. Whatever it has drawn is gone afterwards."""
    if callable(progress):
        yield progress
    elif progress is False or not (progress or _in_notebook()):
        yield lambda share: None
    else:
        bar = _Bar(doing)
        try:
            yield bar.show
        finally:
            bar.clear()


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _Bar:
    def __init__(self, doing: str) -> None:
        self.doing, self.started, self.line = doing, time.monotonic(), ""
        self.output: Any = None

    def show(self, share: float) -> None:
        seconds = time.monotonic() - self.started
        line = f"{self.doing}: {share:.0%}, {seconds:.0f} s"
        if seconds >= PATIENCE and line != self.line:
            self._draw(line, f'<progress value="{share:.2f}"></progress> {line}')

    def clear(self) -> None:
        if self.line:
            self._draw("", "")

    def _draw(self, line: str, html: str) -> None:
        both = {"text/plain": line, "text/html": html}
        if self.output:
            self.output.update(both, raw=True)
        elif _in_notebook():
            self.output = sys.modules["IPython"].display.display(both, raw=True, display_id=True)
        else:
            print(f"\r{line:{len(self.line)}}\r", end="", file=sys.stderr, flush=True)
        self.line = line
