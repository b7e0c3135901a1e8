"""The first lines of a pull request. All but the last are about its own repository."""

from collections.abc import Iterator, Sequence

from cascade_action.model.change import Kind, Overlap
from cascade_action.model.impact import Asset, Grade
from cascade_action.model.incident import Incident
from cascade_action.model.patch import Findings, Outcome
from cascade_action.model.urns import short_name
from cascade_action.report import assets, sections, summary
from cascade_action.report.context import Context
from cascade_action.report.merge_order import changes_of, goes_first
from cascade_action.report.quoting import code, link
from cascade_action.report.schema_moves import schema_moves
from cascade_action.report.scope import RepoScope
from cascade_action.report.view import doubts
from cascade_action.report.words import count, count_by_kind, describe_changes, series

NAMED = 3  # tables, and changes of each


def of_repair(scope: RepoScope, context: Context) -> str:
    is_planned = all(incident.is_planned for incident in scope.incidents)
    steps = [*_why_draft(scope, context), *_steps(scope, context), *_left_open(scope)]
    return _lines(
        ("Planned upstream" if is_planned else "Changed upstream", _what_changed(scope.incidents)),
        _broken(scope, context, is_planned),
        ("This patch", _what_it_does(scope.incidents, scope.findings)),
        ("Proof", summary.how_far_proved(scope.findings)),
        ("Before you merge", " ".join(steps) or "Review the diff; Cascade left nothing to do by hand here."),
        ("Outside this repository", _elsewhere(scope, context)),
    )


def of_suggestion(scope: RepoScope, context: Context) -> str:
    """For a question's patch. The impact is that of all the incident's changes, so only edited files are named."""
    broken = [path for path in scope.broken_files if path in scope.findings.changed]
    return _lines(
        ("Broken now, whatever the answer", f"{series(broken, quote=code)}." if broken else ""),
        ("This patch", _what_it_does(scope.incidents, scope.findings)),
        ("Proof", summary.how_far_proved(scope.findings)),
        ("Before you merge", " ".join(_steps(scope, context))),
    )


def _lines(*lines: tuple[str, str]) -> str:
    return "\n".join(f"- **{label}:** {text}" for label, text in lines if text)


def _what_changed(incidents: Sequence[Incident]) -> str:
    def told(incident: Incident) -> str:
        certain = [change for change in incident.changes if change.certain] or incident.changes
        changes = describe_changes(certain, code, NAMED, incident.is_planned)
        return f"In {code(short_name(incident.dataset))}, {changes}."

    moves, rest = schema_moves(incidents)
    sentences = [*(f"{move.clause(code)}: {move.tables(code)}." for move in moves), *map(told, rest[:NAMED])]
    if others := [short_name(incident.dataset) for incident in rest[NAMED:]]:
        sentences.append(f"Also in {series(others, quote=code)}.")
    return " ".join(sentences)


def _broken(scope: RepoScope, context: Context, is_planned: bool) -> tuple[str, str]:
    """The label and its text. Readers of a retyped column may well still run, so they are only `Affected`."""
    label, files = "Will break" if is_planned else "Broken now", scope.broken_files
    named = series(files, quote=code)
    if not scope.reads_changed_table and (upstream := context.merge_after + context.merge_before) and files:
        label, named = "Will break", f"{named}, once the repair in {_repos(upstream, context)} is merged"
    changes = summary.actionable(scope.incidents)
    if all(change.kind is Kind.RETYPE for change in changes):
        label = "Affected"
    elif all(change.overlap is Overlap.BEGINS for change in changes):
        label = "Wrong data, though the build is green"
    sentences = [f"{named}." if files else "No model in this repository is known to break.", *_also_here(scope)]
    if assets.gaps(scope.incidents):
        sentences.append("Some evidence is missing, so there may be more.")
    return label, " ".join(sentences)


def _also_here(scope: RepoScope) -> Iterator[str]:
    named = set(scope.broken_files)
    rest = [asset for asset in scope.here if asset.file not in named]
    confirmed = [asset for asset in rest if asset.grade is Grade.CONFIRMED]
    if confirmed:
        yield f"{'Also affected' if named else 'Affected'} here: {_models_and_tests(confirmed)}."
    if possible := [asset for asset in rest if asset.grade is Grade.POSSIBLE]:
        files = [asset.file for asset in possible if asset.file]
        listed = series(files, most=2, quote=code) if len(files) == len(possible) else _models_and_tests(possible)
        yield f"Possibly affected here: {listed}."


def _models_and_tests(own: Sequence[Asset]) -> str:
    """`2 models and 1 test`. A generic dbt test has no file, and a generated name that says nothing."""
    nouns = [{"assertion": "test", "dataset": "model"}.get(asset.kind, "file") for asset in own]
    return series([count(nouns.count(noun), noun) for noun in ("model", "test", "file") if noun in nouns])


def _what_it_does(incidents: Sequence[Incident], findings: Findings) -> str:
    if findings.outputs and all(change.kind is Kind.RETYPE for change in changes_of(findings.outputs)):
        # They get the new type with or without the patch.
        tables = series([output.table for output in findings.outputs], quote=code)
        return f"{summary.what_it_edits(incidents, findings)} The new type also reaches {tables}."
    return summary.what_it_does(incidents, findings)


def _why_draft(scope: RepoScope, context: Context) -> Iterator[str]:
    drops = any(change.kind is Kind.DROP for change in changes_of(scope.findings.outputs))
    if context.draft and drops and scope.findings.leftovers:
        yield "This is a draft, and removes a column that may still be read."
    elif context.draft:
        yield "This is a draft."


def _steps(scope: RepoScope, context: Context) -> Iterator[str]:
    findings = scope.findings
    if planned := [change for incident in scope.incidents if incident.is_planned for change in incident.changes]:
        when = "before" if goes_first(findings, planned) else "right after"
        yield f"The change has not happened yet: merge this {when} it is made in the warehouse."
    if findings.built.outcome is Outcome.FAILED:
        yield "Find out why the build fails."
    if failed := [proof.path for proof in findings.proofs if proof.executed.outcome is Outcome.FAILED]:
        yield f"Find out why the run in DuckDB failed for {series(failed, most=2, quote=code)}."
    changes = summary.actionable(scope.incidents)
    if derived := [change.column for change in changes if change.expression]:
        yield f"Check the expression for {series(derived, most=2, quote=code)}, which the proof takes on trust."
    if ended := [change.to or "" for change in changes if change.overlap is Overlap.ENDS]:
        yield f"Check that old rows were backfilled into {series(ended, most=2, quote=code)}."
    yield from _merge_order(scope, context)
    if places := [sections.place(leftover) for leftover in findings.leftovers]:
        yield f"Check {series(places, most=2, quote=code)}, which Cascade could not repair."


def _merge_order(scope: RepoScope, context: Context) -> Iterator[str]:
    if context.merge_after:
        yield f"Merge the repair in {_repos(context.merge_after, context)} first."
    if context.merge_before:
        later = _repos(context.merge_before, context)
        yield f"Merge this before the repair in {later}, which drops what this repository still reads."
    if any(change.kind is Kind.RENAME for change in changes_of(scope.findings.outputs)):
        readers = {asset.repo for asset in scope.consumers}.difference(context.merge_after, context.merge_before)
        if following := [repo for repo, _ in context.related if repo in readers]:
            yield f"Plan to merge the repair in {_repos(following, context)} right after this one."


def _left_open(scope: RepoScope) -> Iterator[str]:
    if asked := [doubt.subject for doubt in doubts(scope.incidents)]:
        yield f"This does not cover {series(asked, most=2, quote=code)}, about which Cascade asks below."
    if scope.unexplained:
        yield f"No repair protects {count(len(scope.unexplained), 'asset')} in this repository; see below."
    alters = any(change.kind is not Kind.RETYPE for change in changes_of(scope.findings.outputs))
    if alters and (reached := scope.unprotected(scope.consumers)):
        yield f"Tell the owners of {count_by_kind(reached)} downstream, listed below, that the output columns change."


def _elsewhere(scope: RepoScope, context: Context) -> str:
    sentences: list[str] = []
    for grade, verb in ((Grade.CONFIRMED, "affects"), (Grade.POSSIBLE, "may affect")):
        if found := [asset for asset in scope.elsewhere if asset.grade is grade]:
            sentences.append(f"{'It' if sentences else 'The change'} {verb} {count_by_kind(found)}.")
    if related := [repo for repo, _ in context.related]:
        own = "has a pull request of its own" if len(related) == 1 else "have pull requests of their own"
        sentences.append(f"{_repos(related, context)} {own}.")
    if unprotected := scope.unprotected(scope.elsewhere):
        sentences.append(f"No repair protects {count(len(unprotected), 'affected asset')}; the owners are named below.")
    return " ".join(sentences)


def _repos(names: Sequence[str], context: Context) -> str:
    urls = dict(context.related)
    return series(names, quote=lambda repo: link(code(repo), urls.get(repo)))
