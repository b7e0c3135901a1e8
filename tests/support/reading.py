"""What a person reads on a page, for tests that need no browser."""

import html
import re

_WITHIN_A_LINE = re.compile(r"</?(?:wbr|code|mark|a|span)(?: [^>]*)?>")


def links(page):
    return {html.unescape(url) for url in re.findall(r'href="(http[^"]+)"', page)}


def page_text(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", _WITHIN_A_LINE.sub("", page))).split())
