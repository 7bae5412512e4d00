from tests.browser import choose, open_tab, settle


def test_a_step_outlives_a_reload_and_is_undone(server, page):
    page.goto(f"{server.url}/data")
    page.get_by_role("button", name="Penguins").click()
    open_tab(page, "Shape")
    choose(page, "Where", "species")
    choose(page, "Levels", "Gentoo")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Leave out 220 rows").click()
    page.get_by_text("124 of 344").wait_for()
    page.reload()
    page.get_by_text("124 of 344").wait_for()
    page.get_by_role("button", name="Undo").click()
    page.get_by_text("344 rows, 7 columns").wait_for()
    settle(page)
