"""Sets Jinja up for the pages. Everything is escaped, and the words are those of the pull requests."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cascade_action import __version__
from cascade_action.model.check import short_revision
from cascade_action.report import assets, check, quoting, sections, standing, words
from cascade_action.web import labels, lineage, markup, paging


def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("cascade_action.web"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals |= {"assets": assets, "checks": check, "sections": sections, "standing": standing, "words": words}
    jinja.globals |= {"labels": labels, "lineage": lineage, "paging": paging}
    jinja.globals |= {"code": markup.code, "version": __version__, "tab": None, "supposed": False}
    jinja.filters |= {"name": markup.name, "code": markup.code, "prose": markup.prose, "markdown": markup.markdown}
    jinja.filters["command"] = markup.command
    jinja.filters |= {"shortened": _shortened, "thousands": "{:,}".format, "revision": short_revision}
    jinja.tests["web_address"] = quoting.is_web_address
    return jinja


def _shown(value: object) -> object:
    return quoting.visible_lines(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _shortened(text: str, limit: int) -> str:
    """The text without its middle, since similar names often differ only at the end."""
    return text if len(text) <= limit else f"{text[: limit - 9]}…{text[-8:]}"
