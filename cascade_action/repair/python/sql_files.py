"""The Python that runs a file of SQL, such as a task in Airflow, and the values that it gives the file's template."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from cascade_action.repair.placeholders.rendering import HOLE, Caller
from cascade_action.repair.python import airflow
from cascade_action.repair.python.code.flow import Fate, Invocation
from cascade_action.repair.python.code.library import SQL_FILE
from cascade_action.repair.python.code.pieces import expanded, text_in
from cascade_action.repair.python.code.program import Program, StringUse
from cascade_action.repair.python.code.values import ListValue, strings_in
from cascade_action.repair.python.conditions import settled
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import Overlay, text_of
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_INCLUDE = re.compile(r"""\A\s*\{%-?\s*include\s+["'](.*)["']\s*-?%\}\s*\Z""")
_MADE_UP_NAME = re.compile(r"""(?:\}|%s|\+\s*["'])\w*\.[hs]ql\b""")


class SqlFileCallers:
    def __init__(self, files: Mapping[str, bytes], scripts: Collection[str], program: Callable[[], Program]) -> None:
        self._files, self._scripts, self._make_program = files, scripts, program
        self._uses_in = cache(self._find_uses)
        self.calls = cache(self._find_calls)
        self._patched = lru_cache(maxsize=4)(self._with_texts)

    @cached_property
    def program(self) -> Program:
        return self._make_program()

    def patched(self, overlay: Overlay) -> "SqlFileCallers":
        """The callers in the Python as `overlay` leaves it."""
        others = (
            item for item in overlay.items() if item[0] not in self._namesakes.get(posixpath.basename(item[0]), ())
        )
        python = tuple(item for item in others if item[0] in self.program.sources.paths)
        return self._patched(python) if python else self

    def callers(self, path: str, template: str) -> list[Caller]:
        """The values that each caller gives a file.

        If none is known, or there are too many, one that gives no values.
        """
        return self._within_limit(path, template) or [Caller()]

    def _within_limit(self, path: str, template: str) -> list[Caller]:
        given = [each for call in self.calls(path) or [None] for each in airflow.callers_in(call, template)]
        found = {(each.key, each.written): each for each in settled(template, given)}
        return list(found.values()) if len({key for key, _ in found}) <= limits.TEMPLATE_CALLERS else []

    def run_by(self, call: Invocation) -> list[str]:
        """The files that a call gets. Raises `CannotTell` unless each is at hand and has its callers' values."""
        given = strings_in(ListValue((*call.arguments, call.named)))
        names = [_INCLUDE.sub(r"\1", text_in(each)) for string in given for each in expanded(string.parts)]
        found = []
        for name in filter(SQL_FILE.search, names):
            pattern = _glob(posixpath.basename(name))
            fitting = (path for base, paths in self._namesakes.items() if fnmatchcase(base, pattern) for path in paths)
            own = [path for path in fitting if any(each and each.span == call.span for each in self.calls(path))]
            if not own or not all(self._within_limit(path, text_of(self._files[path])) for path in own):
                raise CannotTell(
                    f"{HOLE.sub('*', name)} may use that value too, and is not found or has too many callers"
                )
            found += own
        return found

    def _with_texts(self, overlay: tuple[tuple[str, str], ...]) -> "SqlFileCallers":
        return SqlFileCallers(self._files, self._scripts, lambda: self.program.patched(dict(overlay)))

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        return grouped((posixpath.basename(path), path) for path in self._scripts)

    def _find_calls(self, path: str) -> list[Invocation | None]:
        """The calls that get the file. None stands for one that is not known."""
        index, name = self.program.sources.words, posixpath.basename(path)
        naming = (each for each in self._with_suffix if name.lower() in index.texts[each])
        found: list[Invocation | None] = []
        is_certain = False
        for module in sorted({*naming, *self._making_names}):
            uses = [use for use in self._uses_in(module) if use is None or self._may_mean(use, path)]
            if None in uses and name.lower() not in index.texts[module]:
                continue
            calls = [use and use.sink.call for use in uses if use is None or use.sink.fate is Fate.PASSED]
            found += calls or [None] * any(use and use.sink.fate is not Fate.PROSE for use in uses)
            is_certain |= any(use and re.search(r"[a-z]", HOLE.sub("", SQL_FILE.sub("", use.text))) for use in uses)
        return found + [None] * (bool(found) and not is_certain)

    def _find_uses(self, module: str) -> list[StringUse | None]:
        """Of the strings that end as a file of SQL does. None stands for those that cannot be followed."""
        with suppress(CannotTell):
            self.program.flow(module)
            found = [self.program.uses(literal) for literal in self.program.literals(module, SQL_FILE)]
            return [use for each in found for use in each.uses if SQL_FILE.search(use.text)]
        return [None]

    def _may_mean(self, use: StringUse, path: str) -> bool:
        """Airflow looks beside the DAG, and then on `template_searchpath`. Both are known only as far as they end."""
        text = _INCLUDE.sub(r"\1", use.text)
        call, rivals = use.sink.call, self._namesakes[posixpath.basename(path)]
        if not fnmatchcase(posixpath.basename(path), _glob(posixpath.basename(text))):
            return False
        home = posixpath.dirname((call.span if call else use.pieces[-1].span).path)
        beside = posixpath.normpath(posixpath.join(home, text))
        if beside in rivals:
            return path == beside
        for name in (*(posixpath.join(folder, text) for folder in _search_path(call)), text):
            scores = {each: (_likeness(name, each), each.startswith(f"{home}/")) for each in rivals}
            if (best := max(scores.values()))[0] > (name != text):
                return scores[path] == best
        return False

    @cached_property
    def _with_suffix(self) -> list[str]:
        return [path for path, text in self.program.sources.words.texts.items() if ".sql" in text or ".hql" in text]

    @cached_property
    def _making_names(self) -> list[str]:
        return [path for path in self._with_suffix if _MADE_UP_NAME.search(self.program.sources.words.texts[path])]


def _search_path(call: Invocation | None) -> Iterator[str]:
    given = airflow.dag_of(call).entries.get("template_searchpath")
    return (text_in(pieces) for each in (strings_in(given) if given else ()) for pieces in expanded(each.parts))


def _likeness(name: str, path: str) -> int:
    """How many parts they share at their ends; 0 if a relative name has one that the path lacks."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    for count, (ours, theirs) in enumerate(zip(reversed(parts), reversed(path.split("/")), strict=False)):
        if count and (ours == ".." or (HOLE.fullmatch(ours) and count == len(parts) - 1)):
            return count
        if not fnmatchcase(theirs, _glob(ours)):
            return count if name.startswith("/") and not HOLE.search(parts[-1]) else 0
    return min(len(parts), path.count("/") + 1)


def _glob(part: str) -> str:
    return HOLE.sub("*", part.replace("[", "[[]"))
