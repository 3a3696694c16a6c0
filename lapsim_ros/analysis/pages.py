"""Fill in a page's template and save it."""

import functools
from datetime import datetime
from pathlib import Path

import jinja2

from lapsim_ros.analysis.files import replacing
from lapsim_ros.analysis.glossary import METRICS


def save_page(path: Path, template: str, **values: object) -> Path:
    """Write one self-contained HTML file. Every value is escaped, so names stay text."""
    page = _environment().get_template(template).render(values)
    with replacing(path) as file:
        file.write(page)
    return path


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
