"""Maps a renamed column back to its old name in a Feast source, so that features and join keys keep theirs."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from cascade_action.repair.python.code.module import PythonModule
from cascade_action.repair.python.frames.reads import keyword_of, name_of, string_of
from cascade_action.repair.python.frames.site import ReadSite
from cascade_action.repair.python.frames.variables import is_constant
from cascade_action.sql.editing.splices import in_case_of, line_break, line_start
from cascade_action.sql.limits import CannotTell

TIME_COLUMNS = ("timestamp_field", "event_timestamp_column", "created_timestamp_column")
PARTITION_COLUMN = "date_partition_column"

_VIEWS = ("FeatureView", "StreamFeatureView", "BatchFeatureView", "stream_feature_view", "batch_feature_view")
_SOURCES = ("source", "batch_source", "stream_source", "input")
# Feast infers a join key by the table's own names, whatever `field_mapping` says. Online features then come back empty.
_INFERRED_KEY = (
    "Feast may have to infer this join key, which it cannot do through `field_mapping`; "
    "list it in the schema of each feature view of this source, and Cascade can map it"
)


class _Code(NamedTuple):
    module: PythonModule
    node: ast.expr


class FeastBridge:
    def __init__(self, site: ReadSite) -> None:
        self._site, self._diff, self._call = site, site.diff, site.read.node
        self._names: dict[str, str] = {}  # that the source and its views ask for: from lower case to as written
        self._doubt = ""  # why they may ask for others
        self._inferred_keys: set[str] = set()  # join keys that Feast looks for in the table; "" for an unknown one
        self._added: dict[str, str] = {}

    def propose(self) -> None:
        """Adds to the site's edits and problems."""
        site, mapping = self._site, keyword_of(self._call, "field_mapping")
        pairs = list(zip(mapping.keys, mapping.values, strict=True)) if isinstance(mapping, ast.Dict) else []
        is_plain = mapping is None or isinstance(mapping, ast.Dict) or ast.unparse(mapping) == "None"
        if not (is_plain and all(string_of(k) and string_of(v) for k, v in pairs) and not keyword_of(self._call, None)):
            for column in site.changed:
                site.report(column, "Cascade cannot read this source's `field_mapping`, which may need it", mapping)
            return
        self._find_names()
        for column in site.changed:
            self._column(column, {string_of(key).lower(): (key, value) for key, value in pairs if key})
        if self._added:
            self._add(mapping, site.mapping(self._added))

    def _column(self, column: str, pairs: dict[str, tuple[ast.expr, ast.expr]]) -> None:
        site, diff = self._site, self._diff
        new, given = diff.renames.get(column, ""), {string_of(value).lower() for _, value in pairs.values()}
        asked = self._names.keys() - given  # of the table itself
        partition = keyword_of(self._call, PARTITION_COLUMN)
        partition = partition if partition and self._may_name(partition, column) else None
        is_named = column in asked or column in pairs or bool(string_of(partition))
        has_followed = new.lower() != column and new.lower() in (*pairs, *asked)
        if new.lower() == column:
            is_named = new not in (*self._names.values(), *(string_of(key) for key, _ in pairs.values()))
        if not (
            is_named
            or partition
            or (self._doubt and not has_followed and column not in given and new.lower() != column)
        ):
            return
        if not new or diff.is_field(column) or diff.reuses_names:
            use = "a feature view reads it from this source" if is_named or partition else self._doubt
            advice = "; a `query` in place of its `table` can rebuild it" * (
                column in (*diff.overlapping, *diff.expressions)
            )
            site.report(column, use + advice)
        elif partition and not string_of(partition):
            site.report(column, f"its `{PARTITION_COLUMN}` may need the new name, and is not written out", partition)
        elif has_followed or (new.lower() in given and column not in pairs):
            site.report(column, "this source is used under both names")
        elif column not in pairs and self._inferred_keys & {column, *[""] * (not is_named)}:
            site.report(column, _INFERRED_KEY)
        else:
            self._rename(column, new, pairs[column][0] if column in pairs else None)

    def _may_name(self, node: ast.expr, column: str) -> bool:
        value = self._defined(_Code(self._site.module, node)).node
        return not isinstance(value, ast.Constant) or string_of(value).lower() == column

    def _rename(self, column: str, new: str, key: ast.expr | None) -> None:
        """Snowflake's store quotes each name, so the letter case is the one that the views have."""
        site = self._site
        old = string_of(key) or self._names.get(column) or self._diff.columns[column]
        new = new if new.lower() == column else in_case_of(old, new)
        # Feast maps the timestamps' names back to the table's, but not every store does so for the partition's.
        own = [keyword_of(self._call, each) for each in (PARTITION_COLUMN, *TIME_COLUMNS * bool(key))]
        for node in (each for each in (key, *own) if each and string_of(each).lower() == column):
            site.replace(site.module.span(node), site.quoted(new))
        if not key and (column in self._names or self._doubt):
            self._added[new] = old
        site.bridged.append(column)

    def _add(self, mapping: ast.expr | None, entries: str) -> None:
        site = self._site
        if isinstance(mapping, ast.Dict) and mapping.keys:
            self._after(mapping.keys[-1] or mapping, mapping.values[-1], entries)
        elif mapping:
            site.replace(site.module.span(mapping), f"{{{entries}}}")
        else:
            last = self._call.keywords[-1]
            self._after(last, last, f"field_mapping={{{entries}}}")

    def _after(self, first: ast.expr | ast.keyword, last: ast.expr | ast.keyword, code: str) -> None:
        """Adds an item to a list: on a line of its own, if the last one has that."""
        text, start = self._site.text, self._site.module.span(first).start
        is_alone = not text[line_start(text, start) : start].strip()
        span = self._site.module.span(last)
        self._site.replace(span._replace(start=span.end), f",{line_break(text, start) if is_alone else ' '}{code}")

    def _find_names(self) -> None:
        own = (keyword_of(self._call, each) for each in TIME_COLUMNS)
        wanted = [_Code(self._site.module, each) for each in own if each]
        views = [view for view in self._all_views() if self._has_source(view)]
        for module, view in views:
            assert isinstance(view, ast.Call)
            if not getattr(keyword_of(view, "schema", "features"), "elts", keyword_of(view, "schema", "features")):
                self._doubt = "a feature view with no schema takes all columns of this source"
            elif name_of(view) != "FeatureView" or keyword_of(view, "udf", "feature_transformation", None):
                self._doubt = "a feature view's own code may read it from this source"
            given = (each for each in view.keywords if each.arg in ("schema", "features", "entities", "aggregations"))
            wanted += [_Code(module, each.value) for each in given]
            self._inferred_keys.update(self._keys_to_infer(module, view))
        if not views:
            self._doubt = "Cascade finds no feature view for this source, and so cannot tell what is read"
        self._names = {name.lower(): name for each in wanted for name in self._columns_in(each)}

    def _keys_to_infer(self, module: PythonModule, view: ast.Call) -> Iterator[str]:
        """All of a view with no schema, and otherwise those that have a type neither there nor in their entity."""
        schema, given = keyword_of(view, "schema", "features"), keyword_of(view, "entities")
        listed = {name.lower() for name in self._columns_in(_Code(module, schema))} if schema else set()
        home, entities = self._defined(_Code(module, given or ast.List([])))
        for entity in (self._defined(_Code(home, each)) for each in getattr(entities, "elts", [entities])):
            if not (listed and isinstance(entity.node, ast.Call) and keyword_of(entity.node, "value_type")):
                yield from ({name.lower() for name in self._columns_in(entity)} or {""}) - listed

    def _all_views(self) -> Iterator[_Code]:
        program = self._site.program
        for path in sorted(program.sources.words.having(each.lower() for each in _VIEWS)):
            try:
                module = program.module(path)
            except CannotTell:
                self._doubt = f"{path}, which does not parse, may have a feature view that reads it"
                continue
            calls = (each for each in module.nodes if isinstance(each, ast.Call))
            yield from (_Code(module, each) for each in calls if name_of(each) in _VIEWS)

    def _has_source(self, code: _Code, depth: int = 0) -> bool:
        """Also as the batch source of a stream. A view whose source is not known may have any."""
        module, node = self._defined(code)
        if module.path == self._site.module.path and module.span(node) == module.span(self._call):
            return True
        if not (isinstance(node, ast.Call) and (name_of(node).endswith("Source") or name_of(node) in _VIEWS)):
            self._doubt = self._doubt or "a feature view whose source Cascade cannot tell may read it from this one"
            return False
        inner = (each.value for each in node.keywords if each.arg in _SOURCES)
        return depth < 4 and any(self._has_source(_Code(module, each), depth + 1) for each in inner)

    def _columns_in(self, code: _Code, depth: int = 0) -> Iterator[str]:
        module, node = self._defined(code)
        inner: list[ast.expr | None] = []
        if isinstance(node, ast.List | ast.Tuple):
            inner = [*node.elts]
        elif isinstance(node, ast.Call) and name_of(node) in ("Field", "Feature", "Entity", "Aggregation"):
            own = keyword_of(node, "join_keys", "join_key", "column") or keyword_of(node, "name")
            inner = [own or next(iter(node.args), None)]
        elif isinstance(node, ast.Constant):
            yield string_of(node)
            return
        else:
            inner = [None]
        for each in inner:
            if each and depth < 8:
                yield from self._columns_in(_Code(module, each), depth + 1)
            else:
                self._doubt = "Cascade cannot work out which columns a feature view reads from this source"

    def _defined(self, code: _Code, depth: int = 0) -> _Code:
        """The value that a global has, in this module or in the one that it is imported from."""
        (module, node), program = code, self._site.program
        if isinstance(node, ast.Attribute) and (path := program.path_of(ast.unparse(node.value), module.path)):
            with suppress(CannotTell):
                return self._defined(_Code(program.module(path), ast.Name(node.attr)), depth + 1)
        if not isinstance(node, ast.Name) or depth > 8 or not is_constant(module, node):
            return code
        targets = ((each, getattr(each, "targets", [getattr(each, "target", each)])) for each in module.tree.body)
        own = [each for each, names in targets if node.id in map(name_of, names)]
        if own:
            value = own[0].value if len(own) == 1 and isinstance(own[0], ast.Assign | ast.AnnAssign) else None
            return self._defined(_Code(module, value), depth + 1) if value else code
        for each in (each for each in reversed(module.tree.body) if isinstance(each, ast.ImportFrom)):
            names = [node.id if a.name == "*" else a.name for a in each.names if (a.asname or a.name) in (node.id, "*")]
            if names and (path := program.path_of("." * each.level + (each.module or ""), module.path)):
                with suppress(CannotTell):
                    found = self._defined(_Code(program.module(path), ast.Name(names[0])), depth + 1)
                    if not isinstance(found.node, ast.Name):
                        return found
        return code
