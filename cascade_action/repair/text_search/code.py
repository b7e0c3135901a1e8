"""A file's text without the parts that cannot read a table. Each remaining word stays on its line."""

import json
import re
from functools import lru_cache

SHARDED = re.compile(r"(?<=[.`])(\w+?)_\d*\*(?![\w(])")  # as in `raw.orders_20*`

_BREAK = "\f"  # a line's end within a string, which is not a line of the file
_JSON_TOKEN = re.compile(r'("[^"\\\n]*(?:\\.[^"\\\n]*)*")|[^"\n]+')
_PROSE = re.compile(
    r"""(?<![^\n\f])[ \t]*(\#+|--|//)[ \t](?!MAGIC|.?-)[^\n\f]*  # a comment; Databricks keeps code after MAGIC
    | [ \t](\#|--|//)[ ](?!MAGIC)\w+[ ]\w[^\n\f"']{0,200}(?![^\n\f])  # words after code, unless a string ends there
    | (?<!\S)/\*[\s*](?s:.){0,5000}?\*/
    | (\A|(?<=[\w)\]]:\n))\s*\"{3}(?!\s*(?i:select|with|insert|update|merge|create)\b)(?s:.*?)\"{3}  # a docstring
    | \b(description|help)[ ]?[:=][ ]?"[^"\n\f]*"
    """,
    re.VERBOSE,
)
_SQL_PATH = re.compile(r"\.(\w*sql|hql|ddl)(\.j2|\.jinja2?)?\Z", re.IGNORECASE)
_SQL_COMMENT = re.compile(
    r"""('[^'\n]*'|"[^"\n]*"|\{\{(?s:.){0,2000}?\}\})  # code in which a comment cannot start
    | --[^\r\n]* | /\*(?s:.){0,20000}?\*/ | \{\#(?s:.){0,20000}?\#\}
    """,
    re.VERBOSE,
)
_LOOKML_SQL = re.compile(
    r"""\bsql\w*:(?s:.*?)(;;|\Z)
    | \b(explore|join|from):\s*\+?\w+
    | \bview:\s*\+?\w+\b(?!((?!\bview:)(?s:.))*?\b(sql_table_name|derived_table):)
    | \bdimension(_group)?:\s*\w+(?=\s*\{(?!((?!\b(dimension\w*|measure|view):)(?s:.))*?\bsql\w*:))
    """,  # a view or a dimension with no SQL of its own stands for the table or the column of its name
    re.VERBOSE,
)
_LOOKML_VALUE = re.compile(r"\$\{(\w+)\.SQL_TABLE_NAME\}|\$\{\w+\.\w+\}|'[^'\n]*'")  # a table, a field or a string


def without_sql_comments(path: str, text: str) -> str:
    """A file of SQL with spaces for its comments, Jinja's too, so that offsets stay. Any other file as it is."""
    if not _SQL_PATH.search(path):
        return text
    return _SQL_COMMENT.sub(lambda match: match[1] or re.sub(r"[^\r\n]", " ", match[0]), text)


@lru_cache(maxsize=1)  # one file is searched for several changes in a row
def code_of(path: str, text: str) -> str:
    text = re.sub(r"\r\n?", "\n", without_sql_comments(path, text))
    if path.lower().endswith(".ipynb"):
        text = _code_cells(text)
    text = re.sub(r"\\[nrt]", _BREAK, text).replace('\\"', '"').replace("\\`", "`")
    text = SHARDED.sub(r"\1", _PROSE.sub(lambda match: _blank(match[0]), text))
    return (_lookml_sql(text) if path.lower().endswith((".lkml", ".lookml")) else text) + "\n"


def _code_cells(text: str) -> str:
    try:
        sources = [cell["source"] for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        code = {line for source in sources for line in ([source] if isinstance(source, str) else source)}
    except (ValueError, LookupError, TypeError, RecursionError):
        return text  # no notebook of today's format, so all of it is searched
    return _JSON_TOKEN.sub(
        lambda token: line.replace("\n", _BREAK) if token[1] and (line := json.loads(token[1])) in code else "", text
    )


def _lookml_sql(text: str) -> str:
    parts, end = [], 0
    for match in _LOOKML_SQL.finditer(text):
        parts += [_blank(text[end : match.start()]), _LOOKML_VALUE.sub(r"\1", match[0])]
        end = match.end()
    return "".join(parts)


def _blank(text: str) -> str:
    return " " + "\n" * text.count("\n")
