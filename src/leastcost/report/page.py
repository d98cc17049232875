"""Self-contained HTML pages, saved to a file or shown in a notebook."""

import base64
import hashlib
import os
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from leastcost.costs import words
from leastcost.errors import InputError
from leastcost.tables.files.atomic import check_output, replacing
from leastcost.version import __version__

PathLike = str | os.PathLike[str]

_SCRIPTS = (
    "vendor/vega.min.js",
    "vendor/vega-lite.min.js",
    "static/charts.js",
    "static/sliders.js",
)


class _Page:
    @property
    def html(self) -> str:
        raise NotImplementedError

    def save(self, path: PathLike) -> None:
        """Write one HTML file, which needs no other file and no network."""
        check_report_path(path)
        with replacing(path) as temporary:
            temporary.write_bytes(self.html.encode(errors="replace"))

    def _framed(self, height: int) -> str:
        """In a frame of its own, so that the page and the notebook cannot touch each other."""
        return _render("frame.html", page=self.html, height=height)


@dataclass(frozen=True)
class Chart(_Page):
    """One chart. `spec` is Vega-Lite, with its data inline, and `caption` says how to read it."""

    title: str
    caption: str
    spec: dict[str, Any] = field(repr=False)

    @property
    def html(self) -> str:
        return _render("chart.html", charts={"chart": self})

    def _repr_html_(self) -> str:
        return self._framed(480)


@dataclass(frozen=True, repr=False)
class Report(_Page):
    """A page, and its `charts` by name. `summary` holds everything else that the page shows."""

    template: str
    summary: dict[str, Any]
    charts: dict[str, Chart]

    @property
    def html(self) -> str:
        return _render(self.template, charts=self.charts, **self.summary)

    def _repr_html_(self) -> str:
        return self._framed(760)

    def __repr__(self) -> str:
        return f"<Report with the charts {', '.join(self.charts) or 'left out'}>"


def check_report_path(path: PathLike, *inputs: PathLike | None) -> None:
    """Refuse, before any work, a path that a page should not or cannot be written to."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, and {path} is not. End its name with .html.")
    check_output(path, *inputs)


def _render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {
        name: getattr(words, name) for name in ("counted", "money", "percent", "quoted")
    }
    scripts = [_text(name) for name in _SCRIPTS]
    environment.globals |= {
        "version": __version__,
        "scripts": scripts,
        "script_hashes": [base64.b64encode(_digest(script)).decode() for script in scripts],
        "style": _text("static/report.css"),
        "licences": _text("vendor/LICENSES.txt"),
    }
    return environment


def _text(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(script: str) -> bytes:
    return hashlib.sha256(script.encode()).digest()
