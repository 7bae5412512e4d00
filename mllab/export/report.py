"""One HTML file that holds a whole comparison. It needs no network, and no script."""

import json
from collections.abc import Sequence
from datetime import date
from functools import cache
from html import escape
from pathlib import Path
from string import Template

from mllab.core.blocks import Plot, Section
from mllab.export.html import as_html, block_styles, page_chart


def report(title: str, byline: str, sections: Sequence[Section]) -> str:
    charts = [page_chart(block) for one in sections for block in one.blocks if isinstance(block, Plot)]
    today = date.today()
    return Template(Path(__file__).with_name("report.html").read_text("utf-8")).substitute(
        title=escape(title),
        byline=escape(f"{byline}. {today.day} {today:%B %Y}."),
        styles=block_styles(),
        body="\n".join(map(_section, sections)),
        library=_chart_library() if charts else "",
        charts=json.dumps(charts, separators=(",", ":")).replace("<", "\\u003c"),  # no cell ends the script
    )


def _section(section: Section) -> str:
    if not (body := as_html(section.blocks)):
        return ""
    return f'<section id="{section.id}"><h2>{escape(section.title)}</h2>{body}</section>'


@cache
def _chart_library() -> str:
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]
