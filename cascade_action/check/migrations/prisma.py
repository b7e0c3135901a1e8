"""What an edit to a Prisma schema takes from its tables. `prisma db push` makes such an edit without a migration."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cascade_action.check.migrations.declarations import SchemaLoss
from cascade_action.check.migrations.operations import qualified
from cascade_action.sql.text import line_at
from cascade_action.util.text import lossy_text

_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_MODEL = re.compile(r"^[ \t]*model[ \t]+(\w+)[ \t]*\{(.*?)^[ \t]*\}", re.MULTILINE | re.DOTALL)
_FIELD = re.compile(r'^[ \t]*(\w+)[ \t]+(\w+(?:\("[^"]*"\))?)(\[\])?(.*)', re.MULTILINE)
_NAME = r'\(\s*(?:name\s*:\s*)?"([^"]+)"'


class _PrismaField(NamedTuple):
    path: str
    line: int
    type: str


_Tables = dict[str, dict[str, _PrismaField]]  # by table and column; the table itself has the empty name


def prisma_losses(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> Iterator[SchemaLoss]:
    """`before` and `after` hold all files of one schema."""
    new = _tables(after)
    for table, columns in _tables(before).items():
        for column, was in columns.items() if table in new else [("", columns[""])]:
            now = new.get(table, {}).get(column)
            if now is None or now.type != was.type:
                yield SchemaLoss(was.path, was.line, table, column, is_retyped=now is not None)


def _tables(files: Mapping[str, bytes]) -> _Tables:
    models = []
    for path, data in files.items():
        text = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), lossy_text(data))
        models += [(path, line_at(text, found.start()), found[1], found[2]) for found in _MODEL.finditer(text)]
    names = {name for _, _, name, _ in models}
    tables: _Tables = {}
    lists: dict[tuple[str, ...], list[_PrismaField]] = {}  # the sides of each relation that are lists
    for path, line, name, body in models:
        table = qualified(_setting("@@schema", body), _setting("@@map", body) or name)
        columns = tables.setdefault(table, {"": _PrismaField(path, line, "")})
        for found in _FIELD.finditer(body):
            column, kind, brackets, rest = found.groups("")
            native = "".join(re.findall(r"@db\.\w+(?:\([^)]*\))?", rest)).replace(" ", "")
            field = _PrismaField(path, line + line_at(body, found.start()) - 1, kind + brackets + native)
            if kind not in names:
                columns[_setting("@map", rest) or column] = field
            elif brackets:
                lists.setdefault((_setting("@relation", rest), *sorted([name, kind])), []).append(field)
    for (relation, *ends), sides in lists.items():
        if len(sides) == 2:  # Prisma makes a table for a relation of many to many
            tables[f"_{relation or 'To'.join(ends)}"] = {"": sides[0]._replace(type="")}
    return tables


def _setting(attribute: str, text: str) -> str:
    return found[1] if (found := re.search(f"(?<!@){attribute}{_NAME}", text)) else ""
