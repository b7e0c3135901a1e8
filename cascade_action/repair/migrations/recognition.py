"""Knows a migration by the marks that its tool requires: its name, its first lines, or a file that lists it."""

import re
from collections.abc import Mapping

from cascade_action.repair.migrations.liquibase import START_BYTES, Changelogs, has_live_changeset, is_changelog
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

_SQL = r"\.(?i:sql)(?:\.jinja2?|\.j2)?$"
_BY_PATH = re.compile(
    "|".join(
        (
            rf"/[VUB]\d[\w.-]*?__[^/]*(?:{_SQL}|\.(?:java|kt|py)$)",  # Flyway, schemachange
            rf"(?:\.(?:up|down)|/\d+\.(?:do|undo)(?:\.[^/]+)?){_SQL}",  # golang-migrate, sqlx, Postgrator
            rf"/\d[^/]*/(?:up|down|migration){_SQL}",  # Diesel, Hasura, Prisma
            # Django, Rails, Supabase, sqlx and others: a version, in the folder where the tool looks for one
            r"/(?i:migrations?|db/migrate)/(?:[vVmM]?\d|[^/]+/\d{3,})[^/]*$",
        )
    )
)
_IN_SQL = re.compile(
    r"^(?:#|--) --- !ups\b"  # Play; then goose, sql-migrate, dbmate, node-pg-migrate, MyBatis, Sqitch and tern
    r"|^--[ \t]*(?:\+(?:goose|migrate)[ \t]+up\b|migrate:up\b|up migration\s*$|//@undo\b"
    r"|(?:deploy|revert|verify) [\w-]+:\S+ (?:to|from|on) \w|-- create above / drop below)",
    re.IGNORECASE | re.MULTILINE,
)
_IN_CODE = re.compile(
    r"^(?:revision, )?down_revision\b"  # Alembic
    r"|^class Migration\(migrations\.Migration\)"  # Django
    r"|^[ \t]*class \S+ < (?:ActiveRecord|Gitlab::Database)::Migration\b|^Sequel\.migration\b"
    r"|^[ \t]*use Ecto\.Migration\b|^[ \t]*goose\.AddMigration|^from yoyo import .*\bstep\b"
    r"|^[\w \t]*class\b.*\b(?:implements MigrationInterface|extends (?:BaseJava|Abstract)?Migration)\b"
    r"|\boverride void Up\(MigrationBuilder\b",
    re.MULTILINE,
)
_SIGNS_IN_CODE = ("Migration", "migration", "down_revision", "yoyo")  # each of those has one, which is quick to find
_REPEATABLE = re.compile(rf"(?:^|/)(?:[RA]__|(?:before|after)[A-Z]\w*(?={_SQL}))[^/]*$")  # and Flyway's callbacks
_ROLLBACK = re.compile(
    r"/U\d[^/]*$|/(?:revert|verify|rollbacks?|undo|down)/[^/]*$|[/.](?:down|undo|rollback)(?:\.[^/]+)?\.sql$"
)
_MAY_BE_ROLLBACK = re.compile(r"(.*)([_-])(?:down|undo|rollback)\.sql")
_DUMP = re.compile(r"(?:^|/)(?![vV]?\d)(?:[^/]*_)?(?:schema|structure)\.sql$")
_NUMBERED = re.compile(r"\d[^/]*$")
_BESIDE_NUMBERED = ("atlas.sum", "meta/_journal.json", "tern.conf")  # Atlas, Drizzle, tern
_OF_SQITCH = re.compile(r"(?:^|(?<=/))(?:deploy|revert|verify)/")
_USUAL_PLACE = re.compile(
    r"(?:migrat|alembic|changelog|liquibase|flyway|sqitch|drizzle|evolutions|/db/|/deploy/.*sql$|/[vubr][\d._]*__|\.up\.)",
    re.IGNORECASE,
)


class Migrations:
    """Those of a folder or a repository."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files

    def is_history(self, path: str) -> bool:
        """Whether all of the file is a versioned migration."""
        return self.is_history_by_path(path) or (has_migration_marks(self.files[path]) and not self.is_repeatable(path))

    def is_history_by_path(self, path: str) -> bool:
        """By its name, or by a file that lists it. Only then is it read, for changesets that run again."""
        is_named = (
            _BY_PATH.search(f"/{path}") or (re.search(_SQL, path) and self._is_listed(path)) or self.is_dump(path)
        )
        return bool(is_named) and not self.is_repeatable(path) and not has_live_changeset(lossy_text(self.files[path]))

    def is_dump(self, path: str) -> bool:
        """Whether it is the schema as Rails or dbmate writes it out after each migration."""
        return bool(_DUMP.search(path)) and b"schema_migrations" in self.files[path]

    def is_repeatable(self, path: str) -> bool:
        """Whether its tool runs it again when it changes."""
        return bool(_REPEATABLE.search(path)) or (path.lower().endswith(".sql") and path in self.changelogs.live)

    def is_rollback(self, path: str) -> bool:
        """Whether it is not run on the way up. `7_scale_down.sql` is, unless it has a counterpart."""
        if found := _MAY_BE_ROLLBACK.fullmatch(path):
            start, joint = found.groups()
            if any(f"{start}{end}.sql" in self.files for end in ("", f"{joint}up", f"{joint}do")):
                return True
        is_undo_of_sqitch = self.sqitch_change(path) and "/deploy/" not in f"/{path}"
        return bool(_ROLLBACK.search(f"/{path}") or is_undo_of_sqitch) or path in self.changelogs.rollbacks

    def sqitch_change(self, path: str) -> tuple[str, str] | None:
        """The path of the plan that has this script, and its change's name."""
        for folder in _OF_SQITCH.finditer(path):
            if (plan := path[: folder.start()] + "sqitch.plan") in self.files:
                return plan, path[folder.end() :].removesuffix(".sql")
        return None

    @cached_property
    def changelogs(self) -> Changelogs:
        return Changelogs(self.files)

    def _is_listed(self, path: str) -> bool:
        folder, slash, name = path.rpartition("/")
        is_beside = _NUMBERED.match(name) and any(folder + slash + each in self.files for each in _BESIDE_NUMBERED)
        return bool(is_beside or self.sqitch_change(path)) or path in self.changelogs.order


def is_usual_place(path: str) -> bool:
    """Whether migrations, or the files that list them, are often kept there. It shows nothing about the file."""
    return _USUAL_PLACE.search(f"/{path}") is not None


def has_migration_marks(data: bytes) -> bool:
    """Whether the contents alone show that all of a file is a versioned migration."""
    start = lossy_text(data[:START_BYTES])
    if is_changelog(start):
        return not has_live_changeset(lossy_text(data))
    return bool(_IN_SQL.search(start) or (any(sign in start for sign in _SIGNS_IN_CODE) and _IN_CODE.search(start)))
