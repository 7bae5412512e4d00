from dataclasses import dataclass

import pytest

from mllab.ui.hosting import keeper
from mllab.ui.hosting.keeper import HOUR, Keeper


@dataclass(eq=False)
class Work:
    nbytes: int = 100

    def close(self):
        self.nbytes = 0


class Server:
    def __init__(self):
        self.now, self.tabs = 0, set()
        self.keeper = Keeper(self.tabs.__contains__, lambda: self.now)

    def visit(self, id, make=Work, stay=False):
        tab = f"{id} at {self.now}"
        self.tabs.add(tab)
        found = self.keeper.open(id, tab, make)
        if not stay:
            self.tabs.remove(tab)
        return found

    def wait(self, seconds):
        self.now += seconds
        self.keeper.sweep()


@pytest.fixture
def server():
    return Server()


def test_a_workspace_waits_a_night_for_its_own_visitor(server):
    kept, _ = server.visit("ann")
    server.wait(13 * HOUR)
    assert server.visit("bo")[0].value is not kept.value
    assert server.visit("ann") == (kept, None) and kept.value.nbytes


def test_one_that_waited_too_long_is_closed_and_its_visitor_is_told_once(server):
    kept, _ = server.visit("ann")
    server.wait(keeper.LIFE + 1)
    assert kept.dropped and not kept.value.nbytes
    assert [server.visit("ann")[1] for _ in range(2)] == [keeper.EXPIRED, None]


def test_the_time_counts_from_when_the_tab_closed(server):
    kept, _ = server.visit("ann", stay=True)
    server.wait(3 * keeper.LIFE)
    server.tabs.clear()
    server.wait(13 * HOUR)
    assert not kept.dropped


def test_an_empty_one_goes_sooner_and_in_silence(server):
    kept, _ = server.visit("ann", lambda: Work(0))
    server.wait(2 * HOUR)
    assert kept.dropped and server.visit("ann")[1] is None


def test_memory_comes_from_the_departed_then_the_idle_and_never_from_those_at_work(server):
    server.visit("idle", lambda: Work(1), stay=True)
    server.visit("left first", lambda: Work(2))
    server.wait(2 * HOUR)
    server.visit("left later", lambda: Work(3))
    server.visit("at work", lambda: Work(4), stay=True)
    server.wait(60)
    server.visit("reloading", lambda: Work(5))
    expendable = server.keeper.expendable()
    assert [one.size for one in expendable] == [2, 3, 1]
    server.visit("left later")  # back just in time
    for one in expendable:
        one.drop()
    told = [server.visit(id)[1] for id in ("left first", "left later", "idle", "at work")]
    assert told == [keeper.NEEDED, None, keeper.NEEDED, None]
