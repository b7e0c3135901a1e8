"""Sets Jinja up for the pages. Everything is escaped, and the words are those of the pull requests."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from cascade_action import __version__
from cascade_action.model.check import short_revision
from cascade_action.report import assets, diffs, quoting, sections, words
from cascade_action.web import lineage, paging

# Whoever may edit a document in the catalog wrote this Markdown, so it gets neither HTML nor images.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("cascade_action.web"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals |= {"assets": assets, "sections": sections, "words": words}
    jinja.globals |= {"diffs": diffs, "lineage": lineage, "paging": paging}
    jinja.globals |= {"code": _code, "version": __version__, "tab": None}
    jinja.filters |= {"markdown": _markdown, "shortened": _shortened, "thousands": "{:,}".format}
    jinja.filters |= {"figure": _figure, "share": "{:,.1%}".format, "revision": short_revision}
    jinja.tests["web_address"] = quoting.is_web_address
    return jinja


def _shown(value: object) -> object:
    return quoting.visible_lines(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _code(name: str) -> Markup:
    """A name as escaped HTML code. A sentence that `words` makes with this as its `quote` may be marked safe."""
    return Markup("<code>{}</code>").format(quoting.name(name))


def _markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(quoting.visible_lines(text.replace("\u200b", ""))))


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.2f}".removesuffix(".00") if abs(value) >= 1 else f"{value:.3g}"


def _shortened(text: str, limit: int) -> str:
    """The text without its middle, since similar names often differ only at the end."""
    return text if len(text) <= limit else f"{text[: limit - 9]}…{text[-8:]}"
