"""How much room the page has. The figures follow style.css."""

from mllab.ui.hosting.browser import window_width

SIDE, MARGINS, WIDEST, STACKED_BELOW = 324, 48, 1700, 900


def stacked() -> bool:
    """Whether the choices stand above the results, as on a phone."""
    return window_width() <= STACKED_BELOW


def content_width(beside_form: bool = True) -> int:
    width = min(window_width(), WIDEST)
    return width - MARGINS - (SIDE if beside_form and not stacked() else 0)
