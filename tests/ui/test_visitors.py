"""Visitors who leave, and pages that fail."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from streamlit.testing.v1 import AppTest

from mllab.engine.visitor import current_visitor
from mllab.ui import departed, guard


def test_a_closed_tab_is_a_visitor_who_has_left_and_only_the_last_few_are_remembered(monkeypatch):
    loop, active, closed, visitors = asyncio.new_event_loop(), {0}, [], []
    runtime = SimpleNamespace(
        is_active_session=active.__contains__, close_session=closed.append, stopped=loop.create_future()
    )
    monkeypatch.setattr(departed, "_seen", {})
    for id in range(departed.MOST_DEPARTED + 4):
        active.add(id)
        for module in (departed, guard):
            monkeypatch.setattr(
                module, "Runtime", SimpleNamespace(exists=lambda: True, instance=lambda: runtime)
            )
            monkeypatch.setattr(module, "get_script_run_ctx", lambda id=id: SimpleNamespace(session_id=id))
        with guard.guarded():
            departed.forget_departed()
            visitors.append(current_visitor.get())
        active.intersection_update({0})
    loop.call_soon(loop.stop)
    ThreadPoolExecutor().submit(loop.run_forever).result()
    loop.close()
    assert closed == [1, 2]
    assert [visitor.id for visitor in visitors if visitor.present()] == [0]


def test_an_unexpected_error_goes_to_the_log_and_not_to_the_page(caplog):
    def page():
        from mllab.ui.guard import guarded

        with guarded():
            raise OSError("/srv/secret")

    app = AppTest.from_function(page, default_timeout=60).run()
    assert "Something went wrong" in app.error[0].value and "secret" not in app.error[0].value
    assert not app.exception and "/srv/secret" in caplog.text
