"""Making and following links in a browser."""

from tests.browser import answer, settle


def share(page, with_data=False):
    """The link, and for an upload the private one too."""
    links = page.locator(".st-key-share pre:visible")
    before = links.all_inner_texts()
    if with_data:
        page.get_by_text("Results with the data", exact=True).click()
        page.get_by_text("every row and column of the table").wait_for()
    page.get_by_role("button", name="Share").click()
    (links.filter(has_not_text=before[0]) if before else links).first.wait_for()
    settle(page)
    return links.all_inner_texts()


def follow(page, link, live):
    """The answer that a link shows. A `live` one ends on the whole page, with its controls."""
    page.goto(link)
    (page.get_by_role("button", name="Compare") if live else page.get_by_text("Shared results")).wait_for()
    return answer(page)


def open_view(page):
    """The open tab's title, once it has drawn a chart."""
    page.locator('[data-testid="stVegaLiteChart"] :is(svg, canvas).marks').first.wait_for()
    return page.get_by_role("tab", selected=True).first.inner_text()
