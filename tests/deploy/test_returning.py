"""Visitors who reload, lose their connection, or outlast the server."""

from tests.browser import ROOT, answer, compare, free_port, serve, settle, upload


def test_a_reload_brings_the_results_back_to_that_browser_alone(server, page, chromium):
    page.goto(f"{server.url}/regression")
    upload(page, ROOT / "data/curve.csv")
    before = compare(page)
    page.reload()
    assert answer(page) == before
    assert page.url == f"{server.url}/regression"
    with chromium.new_context() as stranger:
        other = stranger.new_page()
        other.goto(page.url)
        other.locator('input[type="file"]').wait_for(state="attached")
        settle(other)
        assert not other.get_by_text("curve.csv").count()


def test_the_app_works_where_storage_is_blocked(server, page):
    page.add_init_script(
        """for (const name of ["getItem", "setItem"]) {
            const usual = Storage.prototype[name];
            Storage.prototype[name] = function (key, value) {
                if (key.startsWith("mllab")) throw new DOMException("blocked", "SecurityError");
                return usual.call(this, key, value);
            };
        }"""
    )
    page.goto(f"{server.url}/regression")
    upload(page, ROOT / "data/curve.csv")
    assert page.get_by_text("curve.csv").count()


def test_a_restart_is_told_once(page):
    port = free_port()
    with serve(port, MLLAB_WORKERS="1") as server:
        page.goto(f"{server.url}/regression")
        upload(page, ROOT / "data/curve.csv")
    with serve(port, MLLAB_WORKERS="1"):
        page.get_by_text("the server has restarted").wait_for()
        settle(page)
        page.reload()
        page.locator('input[type="file"]').wait_for(state="attached")
        settle(page)
        assert not page.get_by_text("the server has restarted").count()
