"""Where code names a table, and where it still reads one of that table's columns."""

import re
from bisect import bisect
from collections.abc import Collection, Iterator, Sequence

from cascade_action.model.change import Change, Kind, Overlap

_REACH = 200  # characters on either side of a name that can say what it is
# What leads up to the last part of a name: `wh.raw.`, `{schema}.`, `"${DB}".raw."`.
_QUALIFIERS = re.compile(r"(?:(?:\$?\{[^\n]*?\}+|%\(\w+\)s|[\w$%@&:<>-])*+[\"`\]]?\.[\"`\[]?)++\Z")
# `db.orders` is an object's attribute, which says nothing of the schema.
_OBJECTS = {"self", "cls", "this", "db", "schema", "tables", "models", "prisma"}
_IN_QUERY = re.compile(r"""\b(from|join|into|update|table|using|copy)\s+["'`\[]?\Z|\bfrom\s[\w\s.,"]+,\s*\Z""", re.I)
# A value is quoted, or follows `key:`, `NAME=` or `--flag`, or is an item of a list.
_BEFORE_VALUE = re.compile(r"""(["'`]|[:=][ +-]?|\s-[\w-]* |\b(for|in) |\[([\w, ]+, )?|^ *)\Z""", re.M)
_AFTER_VALUE = re.compile(r"""["'`\]]|[ \t]*([,:;{}\\)]|-|$)""", re.M)
# What makes a value a table's name: `tables:` above it, a word such as `read` on its line, or `from {name}` anywhere.
_TABLE_CUE = re.compile(
    r"""table.*\Z|tables\w*["']?\s*[:=][\w\s"',:\[({-]*\Z|\b(view|explore|join|from): *\+?\Z|\bchecks for \Z"""
    r"|(\b|_)(tbl|relation|source|ref|dataset|model|entity|read|load|query|fetch|sql)s?(\b|_).*\Z",
    re.I,
)
_UNNAMED_TABLE = re.compile(
    r"""\b(from|join)\s+[\w."`{}$]*(\{[^{}\n]*\}|\$\w+|%s|["']\s*\+)(?![\w}`"]*\.)|table\(\w+[,)]""", re.I
)
_LOOKED_UP_IN = re.compile(r"""(\w+)(?:\[|\.get\()["']\Z""")
_HOLDS_TABLES = re.compile(r"tab|tbl|db|base|schema|catalog|source|set|model|frames|dfs|name|conf|cfg|param", re.I)
_TEMPLATE_CALL = re.compile(r"""\b(?:source|ref|var)\(\s*(?:["'][^"'\n]*["']\s*,\s*)?["']([^"'\n]*)["']""")
# Where a query starts, or where it or the string that holds it ends.
_QUERY_BOUND = re.compile(r"""\bselect\b|;|\"\"\"|'''|["']\s*\)|["']\s*\n\s*\w+\s*=|\Z""", re.I)
# What stands before a word that is an output's name, a type, a variable, a parameter or a view.
_NO_COLUMN = re.compile(r"""(\bas\s+["'`\[]?|::|%\(|\$\{|\s\$|[=<>]\s*'?[:@{$]|\b(view|explore|join): )\Z""", re.I)
_ALIASED = re.compile(r'\b(?:from|join)\s+([\w"`.-]+)(?:\s+(?:as\s+)?(?!join\b)(\w+))?')
# DDL that makes the change does not read what it changes.
_CHANGED_BY_DDL = re.compile(r'\b((rename|drop|alter)\s+column|drop\s+table)\s+(if\s+exists\s+)?[\w."`]*\Z', re.I)
# What reads both columns of a loader's rename.
_COALESCED = r"\b(?:coalesce|ifnull|isnull|nvl)\s*\([^,\n]{{0,60}}?{new}[^,\n]{{0,60}},\s*[^,\n]{{0,60}}?(?P<old>{old})"
# Ways to give the new column its old name.
_BRIDGES = (
    r"""{new}(?:(?!{old}).){{0,40}}?\s+as\s+["'`\[]?{old}""",  # cast(customer_id as int) as user_id
    r"""{new}["`]?[ ]+["`]?{old}""",  # customer_id user_id
    r"""{new}["']\s*(?::|->|=>)\s*["']{old}""",  # {"customer_id": "user_id"}
    r"""renamed?\w*\(\s*["']{new}["'],\s*["']{old}""",  # withColumnRenamed("customer_id", "user_id")
    r"""{new}["'\])]*\.(?:alias|as|as_|label|name)\(["']{old}""",  # col("customer_id").alias("user_id")
    r"""{old}["'\]]*\s*=\s*[\w.]+[\[(](?:\w+=)?["']{new}""",  # df["user_id"] = df["customer_id"]
    r"""withColumn\(["']{old}["'],[^,\n]*{new}""",  # withColumn("user_id", col("customer_id"))
    r"""rename\([^()]*{old}\s*=\s*["']?{new}""",  # rename(user_id = customer_id)
    r"""name:\s*{old},?\s+sql:.*{new}""",  # a dimension in YAML
)


def table_mentions(code: str, table: str, column: str = "") -> list[int]:
    """The offsets of names that may be the table: for `wh.raw.orders`, `{schema}.orders` but not `legacy.orders`."""
    *containers, name = table.lower().split(".")
    in_queries, as_values, has_namesake = [], [], False
    for match in re.finditer(rf"(?<!\w-){_word(name)}(?![-/]\w|\s+import\b)", code, re.I):
        before = _before(code, match.start())
        if _CHANGED_BY_DDL.search(before) or (name == column and _is_field_of_row(code, match)):
            continue
        qualified = _QUALIFIERS.search(before)
        parts = [part.strip('"`[]').lower() for part in qualified[0].split(".")[:-1]] if qualified else []
        if parts and parts[-1] not in _OBJECTS.difference(containers):
            if all(map(_may_be, reversed(parts), reversed(containers))):
                in_queries.append(match.start())
            else:
                has_namesake = True
        elif _IN_QUERY.search(before):
            in_queries.append(match.start())
        elif (parts and code[match.end()] != "(") or _is_table_value(code, match, containers):
            as_values.append(match.start())
    # Beside `legacy.orders`, a bare "orders" is taken for a label of that table.
    return in_queries + ([] if has_namesake else as_values)


def alias_mentions(code: str, aliases: Collection[str]) -> list[int]:
    """The offsets of a table's other names, where a template asks for them: `source('shop', 'purchases')`."""
    return [call.start(1) for call in _TEMPLATE_CALL.finditer(code) if call[1].lower() in aliases] if aliases else []


def as_written(change: Change) -> tuple[str, str]:
    """The old name and any new one, as code has them: `city` for the field `address.city`, but `user.id` if flat."""
    old, new = change.column, (change.to or "") if change.kind is Kind.RENAME else ""
    return (old, new) if change.flat else (old.rpartition(".")[2], new.rpartition(".")[2])


def column_uses(code: str, table: str, mentions: Sequence[int], change: Change) -> list[int]:
    """The offsets of the uses of the changed column that are left, the most telling first."""
    old, new = as_written(change)
    new = new or "null"
    aliases = _aliases(code.lower(), table)
    coalesced = re.finditer(_COALESCED.format(old=_word(old), new=_word(new)), code, re.I) if change.overlap else ()
    both = {match.start("old") for match in coalesced}
    uses = {}  # by offset, whether an alias of the table qualifies it
    for match in re.finditer(rf"{_word(old)}(?!\()", code, re.I):
        before = _before(code, match.start())
        is_ours = aliases.get(alias[1].lower()) if (alias := re.search(r'\b(\w+)["`]?\.["`]?\Z', before)) else None
        if (
            match[0] != new
            and not (change.overlap is Overlap.BEGINS and match.start() in both)
            and is_ours is not False
            and not (_NO_COLUMN.search(before) or _CHANGED_BY_DDL.search(before))
        ):
            uses[match.start()] = is_ours
    pattern = "|".join(_BRIDGES).format(old=_word(old), new=_word(new))
    bridges = [match.end() for match in re.finditer(pattern, code, re.I)] if new.lower() in code.lower() else []
    # A bridge explains every other use, but for those in a query that reads the table itself.
    direct = []
    for query in _queries(code, mentions):
        is_bridged = any(end - 1 in query for end in bridges)
        direct += [use for use in uses if use in query and (uses[use] or not is_bridged)]
    nearest = sorted(uses, key=lambda use: abs(use - (mentions[0] if mentions else 0)))
    ended = [use for use in uses if use in both]  # `coalesce(new, old) as old` is no bridge once the old one has gone
    return ended + (direct if bridges else direct + nearest)


def _is_table_value(code: str, name: re.Match[str], containers: Sequence[str]) -> bool:
    """Whether a bare name is a value, and a table's: so in `.table("account")`, but not in `{"account": login}`."""
    before = _before(code, name.start())
    if not (_BEFORE_VALUE.search(before) and _AFTER_VALUE.match(code, name.end())):
        return False
    if _TABLE_CUE.search(before):
        return True
    if re.match(r"""["']?\s*:|[,)]""", code[name.end() : name.end() + _REACH]):
        return False  # a key or a variable
    if name[0].count("_") > 1 or ("_" in name[0] and re.search(r"""(\(|\b[A-Z_]+ ?= ?)["']\Z""", before)):
        return True  # no everyday phrase, or a short one that is a first argument or a constant
    has_schema = containers and re.search(rf"""["':=]\s*{_word(containers[-1])}(?!\.)""", code, re.I)
    return bool(has_schema or _UNNAMED_TABLE.search(code))


def _is_field_of_row(code: str, name: re.Match[str]) -> bool:
    """For a column that is called like its table: `row["status"]` is the column, and `tables["status"]` the table."""
    holder = _LOOKED_UP_IN.search(_before(code, name.start()))
    is_looked_into = re.match(rf"""["'][\])](?:\[["']|\.){_word(name[0])}""", code[name.end() : name.end() + _REACH])
    return holder is not None and not _HOLDS_TABLES.search(holder[1]) and not is_looked_into


def _may_be(written: str, actual: str) -> bool:
    """Whether a part of a name is the actual one, or is empty or a placeholder. BigQuery allows `project:dataset`."""
    written = re.sub(r"^[\w-]+:", "", written)
    return written == actual or not re.fullmatch(r"[\w-]+", written)


def _aliases(code: str, table: str) -> dict[str, bool]:
    """Whether each alias is the table's: `{"u": False, "users": False}` for `join raw.users u`."""
    joined = [(name, name.rpartition(".")[2].strip('"`'), alias) for name, alias in _ALIASED.findall(code)]
    # A word that also stands elsewhere may be a CTE, a view or a variable that holds the table's rows.
    elsewhere = set(re.findall(r'\b\w+\b(?!["`]?\.)', _ALIASED.sub("", code)))
    ours, others, unknown = set[str](), set[str](), elsewhere.copy()
    for name, bare, alias in joined:
        is_other = "." in name or bare not in elsewhere
        is_ours = bare in table.lower() and table_mentions(f"from {name}\n", table)
        (ours if is_ours else others if is_other else unknown).update((bare, alias))
    return dict.fromkeys(others - unknown, False) | dict.fromkeys(ours, True)


def _queries(code: str, mentions: Sequence[int]) -> Iterator[range]:
    """For each mention, from the `select` before it to the end of that query, or else the mention's line."""
    bounds = [0, *(match.start() for match in _QUERY_BOUND.finditer(code))]
    for mention in mentions:
        start, end = bounds[(after := bisect(bounds, mention)) - 1], bounds[after]
        if code[start : start + len("select")].lower() != "select":
            start, end = code.rfind("\n", 0, mention), code.find("\n", mention)
        yield range(start, end)


def _before(code: str, offset: int) -> str:
    return code[max(0, offset - _REACH) : offset]


def _word(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"
