"""Proves that a formatter has kept the meaning of patched files, with the proofs that the patch itself passed."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from jinja2 import Environment, TemplateSyntaxError
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from cascade_action.model.change import TableChange
from cascade_action.model.patch import Outcome, RunResult
from cascade_action.repair.codebase import Codebase
from cascade_action.sql import limits
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.binding.statements import TOO_DEEP
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.executed_proof import executed
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.proof import AllowedChanges, Disproved, prove
from cascade_action.sql.schema_diff import Shape, diff_of
from cascade_action.sql.text import Overlay, text_of

_JINJA_CODE = ("name", "string", "integer", "float", "operator")


@dataclass
class Reformatting:
    objections: dict[str, str] = field(default_factory=dict)  # why a file's new text is not proved, by path
    executed: dict[str, RunResult] = field(default_factory=dict)  # by the path of each model whose SQL differs


def prove_reformatting(patched: Codebase, files: Mapping[str, bytes], changes: Iterable[TableChange]) -> Reformatting:
    """Sets each of `files` against its text in `patched`. Those without an objection are proved together."""
    binder, project, result = patched.binder(), patched.project(), Reformatting()
    notes = [diff_of(change, Shape()).note for change in changes]
    own_models = set(filter(project.models_in, files))
    shared: dict[str, str] = {}
    for path in sorted(files, key=lambda path: (path in own_models, path)):  # first the code that models share
        try:
            before, after = (text_of(each[path], limits.YAML_BYTES) for each in (patched.files, files))
            if any(note in before and note not in after for note in notes):
                raise Disproved("it would lose the comment that says which names it is written for")
            models = project.format_of[path].models_to_prove(path, after, binder.dialect)
            if models and _jinja_code(before) != _jinja_code(after):
                raise Disproved("its Jinja code would differ")
            runs = [(model.path, _prove_same(binder, model, shared | {path: after})) for model in models]
        except (CannotTell, Disproved) as objection:
            result.objections[path] = objection.reason
        except RecursionError:
            result.objections[path] = TOO_DEEP
        else:
            weakest_last = sorted(runs, key=lambda each: bool(each[1] and each[1].outcome is not Outcome.PASSED))
            result.executed |= {model: run for model, run in weakest_last if run}
            shared |= {path: after} if models and path not in own_models else {}
    return result


def _prove_same(binder: ProjectBinder, model: Model, overlay: Overlay) -> RunResult | None:
    """What came of running both versions; None if they give the same SQL. Raises `Disproved`."""
    baseline = Baseline(model, BEFORE, binder.bind(model, BEFORE), {}, {})
    proved = prove(binder, baseline, overlay, AllowedChanges())
    if _unrendered(baseline.branches) != _unrendered(proved.after):
        raise Disproved("text that no branch of its template reaches would differ")
    if any(_around_queries(before) != _around_queries(after) for before, after in proved.pairs):
        raise Disproved("a statement would differ in more than its query")
    if model.unique_id and any(now.rendered.sql.count(";") > was.rendered.sql.count(";") for was, now in proved.pairs):
        raise Disproved("a semicolon would end the statement that is built around it")
    if all(before.rendered.sql == after.rendered.sql for before, after in proved.pairs):
        return None
    run = executed(binder, baseline, proved)
    if run.outcome is Outcome.FAILED:
        raise Disproved(f"when it is run, {run.detail}")
    return run


def _jinja_code(text: str) -> Counter[str] | None:
    """Its names, values and operators. Rendering would not show a change in them that only production's values do."""
    try:
        tokens = [value for _, kind, value in Environment(autoescape=True).lex(text) if kind in _JINJA_CODE]
    except TemplateSyntaxError:
        return None
    return Counter(token.replace('"', "'") for token in tokens if token != ",")


def _unrendered(branches: list[BoundBranch]) -> list[str]:
    return ["".join(part.text.split()) for branch in branches for part in branch.rendered.unrendered]


def _around_queries(branch: BoundBranch) -> list[str]:
    """What binding does not compare, such as the options of a CREATE TABLE."""
    grammar = branch.bound.dialect.grammar
    others = (statement.node for statement in branch.bound.statements if not statement.is_query)
    bare = (node.transform(lambda part: exp.Null() if isinstance(part, exp.Query) else part) for node in others)
    return [normalize_identifiers(node, dialect=grammar).sql(grammar, comments=False) for node in bare]
