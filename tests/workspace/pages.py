"""Puts a finished run into a browser as a saved workspace, which spares the server the fitting."""

import mllab
from mllab.tasks.registry import task_named
from mllab.workspace import file
from mllab.workspace.page import Page
from mllab.workspace.values import Workspace
from tests.browser import answer


def page_with_run(task, frame, **choices):
    workspace = Workspace()
    dataset = workspace.open(mllab.read_table(frame.to_csv(index=False).encode(), name="table.csv"))
    page = Page(workspace, dataset, task_named(task))
    page.form.fill(choices, page.task, page.table)
    page.compare()
    page.run.comparison.wait()
    return page


def open_run(browser, server, task, frame, **choices):
    """Returns the results that the page now shows."""
    return open_page(browser, server, page_with_run(task, frame, **choices))


def open_page(browser, server, page):
    browser.goto(f"{server.url}/{page.task.id}")
    saved = {"name": "saved.mllabw", "mimeType": "application/zip", "buffer": file.dump(page.workspace)}
    browser.locator('input[type="file"]').first.set_input_files(saved)
    answer(browser)
    return page.run.results()
