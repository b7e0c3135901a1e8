"""What the repair engine finds and proposes. Paths are POSIX and relative to the project's folder."""

from dataclasses import dataclass, replace
from enum import StrEnum

from cascade_action.model.change import TableChange


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_RUN = "not_run"


@dataclass(frozen=True)
class RunResult:
    """The result of running something: the SQL in DuckDB, or the repository's own build."""

    outcome: Outcome = Outcome.NOT_RUN
    detail: str = ""


@dataclass(frozen=True)
class Proof:
    """One model that binds to its old meaning in every branch. A model that does not is never edited."""

    path: str
    branches: int = 1
    executed: RunResult = RunResult()
    by_language_model: bool = False
    causes: tuple[str, ...] = ()
    reads: str = ""  # why Cascade holds that it reads the changed table
    checked: str = ""  # for an edit that is not to SQL, and so was neither bound nor executed: what its syntax shows
    after_merge: str = ""  # what its framework does about the edit, if that may be costly


@dataclass(frozen=True)
class FileEdit:
    path: str
    before: bytes
    after: bytes
    causes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Leftover:
    """A place that needs a person."""

    path: str
    line: int
    reason: str
    causes: tuple[str, ...] = ()


class Role(StrEnum):
    CARRIES = "carries"  # selected as it is, under any name
    COMPUTES = "computes"  # feeds the value of an output column
    SHAPES = "shapes"  # filters, joins, groups or orders, and so decides which rows come out


@dataclass(frozen=True)
class Use:
    table: str  # as the caller named it
    column: str
    role: Role
    line: int
    outputs: tuple[str, ...] = ()  # the model's columns that depend on it
    through_star: bool = False  # only `*` reads it, so the SQL still runs and its output changes


@dataclass(frozen=True)
class Reading:
    """How one model reads some columns. No uses and no doubt is evidence that it does not read them."""

    path: str
    relation: str  # what the model builds, dotted, with as many parts as are known; empty if nothing
    uses: tuple[Use, ...] = ()
    doubt: str = ""  # why the uses may be incomplete
    causes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Coverage:
    """What was searched for readers."""

    formats: tuple[str, ...] = ()  # that parsed some file, such as "dbt" and "SQL"
    parsed: int = 0  # files that a format accounts for
    as_text: int = 0  # other files, searched for the table's and the column's names
    passed_over: tuple[tuple[str, int], ...] = ()  # files by reason, such as ("prose", 12)


@dataclass(frozen=True)
class Unformatted:
    """Where a repository's `format_command` did not do its work."""

    failure: str = ""  # its exit status and last lines
    files: tuple[tuple[str, str], ...] = ()  # each whose formatted text was not taken, and why


@dataclass(frozen=True)
class Patch:
    edits: tuple[FileEdit, ...] = ()
    leftovers: tuple[Leftover, ...] = ()
    proofs: tuple[Proof, ...] = ()
    readers: tuple[Reading, ...] = ()  # every model, edited or not, that reads a changed table directly
    outputs: tuple[TableChange, ...] = ()  # models whose own columns change once the patch is merged
    draft: bool = False  # it removes a column that something left to a person still reads
    unformatted: Unformatted = Unformatted()

    def beside(self, other: "Patch") -> "Patch":
        """All of both. If both edit a file, it has two edits, which only their causes tell apart."""
        return Patch(
            self.edits + other.edits,
            tuple(dict.fromkeys(self.leftovers + other.leftovers)),
            self.proofs + other.proofs,
            self.readers + other.readers,
            self.outputs + other.outputs,
            self.draft or other.draft,
        )

    def below(self, upper: "Patch") -> "Patch":
        """This patch followed by `upper`, which was made for the files as this one leaves them."""
        edits = {edit.path: edit for edit in self.edits}
        for edit in upper.edits:
            own = edits.get(edit.path)
            causes = tuple(dict.fromkeys(own.causes + edit.causes)) if own else edit.causes
            edits[edit.path] = FileEdit(edit.path, (own or edit).before, edit.after, causes)
        return replace(self.beside(upper), edits=tuple(edit for edit in edits.values() if edit.before != edit.after))


@dataclass(frozen=True)
class Findings:
    """A patch as the journal keeps it and as reports show it: without whole files."""

    changed: tuple[str, ...] = ()
    diff: str = ""
    leftovers: tuple[Leftover, ...] = ()
    proofs: tuple[Proof, ...] = ()
    outputs: tuple[TableChange, ...] = ()
    built: RunResult = RunResult()
