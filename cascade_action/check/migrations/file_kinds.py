"""What a changed file is for: a migration, a test or an application's queries, and on which database engine."""

import re

from cascade_action.config.dialect_names import dialect_of
from cascade_action.sql.dialects import dialect_for

_SQL = (".sql", ".psql", ".pgsql", ".tsql", ".ddl")
_MIGRATIONS = re.compile(
    r"/(?:(?:[^/]*[-_.]|db|data|database|schema|sql|(?-i:[^/]+(?=M)))?migrations?(?:[-_.](?:scripts|v?\d+))?"
    r"|migrate|evolutions|db/changelogs?)/",
    re.IGNORECASE,
)
_TESTS = re.compile(r"/(?:tests?|__tests__|testdata|e2e)/", re.IGNORECASE)
_QUERY_NAME = re.compile(r"^--[ \t]*(?:name:|:name)[ \t]", re.MULTILINE)  # sqlc, aiosql, HugSQL
_NOT_CODE = re.compile(r"'[^']*'|--[^\n]*|/\*.*?\*/", re.DOTALL)
_PARAMETER = re.compile(r"[=(,<>]\s*(?:\$\d|\?|:\w|%s|%\(\w+\)s)")
_NO_QUERY = re.compile(r"\b(?:create|alter|drop|rename|sp_rename|call|exec|execute)\b|^\\", re.I | re.MULTILINE)
_BESIDE_ENGINE = re.compile(r"^(?:migrations?|db|sql|schema)[-_.]|[-_.](?:migrations?|db|sql|schema)$")
_EMBEDDED = ("sqlite", "sqlite3", "h2", "hsqldb", "derby")


def is_sql(path: str) -> bool:
    return path.lower().endswith(_SQL)


def is_in_migrations(path: str) -> bool:
    """Whether it is in a folder such as `migrations` or `db-migrations`."""
    return _MIGRATIONS.search(f"/{path}") is not None


def is_of_tests(path: str) -> bool:
    """Within a folder of migrations, `test` may be the name of a schema or a stage."""
    return _TESTS.search(_MIGRATIONS.split(f"/{path}")[0] + "/") is not None


def has_only_queries(sql: str) -> bool:
    """Whether it is an application that runs these statements, since they have names or parameters."""
    code = _NOT_CODE.sub("_", sql)
    return bool(_QUERY_NAME.search(sql) or _PARAMETER.search(code)) and not _NO_QUERY.search(code)


def other_engine(path: str, dialect: str) -> str:
    """The engine that a path names, unless it is this one: `mysql` for `db/mysql/2.sql`, or `db/2.mysql.up.sql`."""
    *folders, name = path.lower().split("/")
    for word in reversed([*(_BESIDE_ENGINE.sub("", folder) for folder in folders), *name.split(".")[1:-1]]):
        if word in _EMBEDDED:
            return word
        if engine := dialect_of(word):
            return "" if dialect_for(engine).grammar == dialect_for(dialect).grammar else engine
    return ""
