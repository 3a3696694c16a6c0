"""Fill in a page's template."""

import functools
from datetime import datetime
from pathlib import Path

import jinja2

from lapsim_ros.analysis.glossary import METRICS


def render_page(template: str, **values: object) -> str:
    """Return one self-contained HTML page. Every value is escaped, so names stay text."""
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["metrics"] = METRICS
    environment.filters["date"] = _date
    return environment


def _date(iso: str) -> str:
    try:
        return datetime.fromisoformat(iso).astimezone().strftime("%Y-%m-%d %H:%M %Z")
    except ValueError:
        return iso
