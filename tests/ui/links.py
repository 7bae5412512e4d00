"""Making and following links in a browser."""

from tests.browser import answer, close_dialog, settle


def share(page, with_data=False):
    """The link, and for an upload the private one too."""
    page.get_by_role("button", name="Share").click()
    if with_data:
        page.get_by_text("Results with the data", exact=True).click()
        page.get_by_text("every row and column of the table").wait_for()
    page.get_by_role("button", name="Create link").click()
    links = page.locator(".st-key-share pre:visible")
    links.first.wait_for()
    settle(page)
    found = links.all_inner_texts()
    close_dialog(page)
    return found


def follow(page, link, live):
    """The answer that a link shows. A `live` one ends on the whole page, with its controls."""
    page.goto(link)
    (page.get_by_role("button", name="Share") if live else page.get_by_text("Shared results")).wait_for()
    return answer(page)


def open_view(page):
    """The title of the open view's first chart."""
    return page.get_by_test_id("stVegaLiteChart").locator(".role-title-text text").first.text_content()
