"""One HTML file that holds a whole comparison, and opens offline."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from mllab.core.blocks import Section
from mllab.export.html import as_html, block_styles
from mllab.export.versions import versions


def report(heading: str, sections: Sequence[Section]) -> str:
    return Template(Path(__file__).with_name("report.html").read_text("utf-8")).substitute(
        heading=escape(heading),
        styles=block_styles(),
        body="".join(f"<h2>{escape(section.title)}</h2>{as_html(section.blocks)}" for section in sections),
        versions=escape(", ".join(f"{name} {version}" for name, version in versions().items())),
    )
