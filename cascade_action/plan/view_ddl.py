"""Takes dependent views out of the way of some DDL, and puts them back.

On PostgreSQL the script asks the server what each view is. The catalog has neither a view's grants nor its indexes,
and DataHub's ingestion calls a materialized view a plain one.
"""

from collections.abc import Mapping, Sequence

from cascade_action.model.plan import Script
from cascade_action.plan.views import DependentView
from cascade_action.plan.warehouses import Warehouse

_SAVE = """\
CREATE TEMPORARY TABLE cascade_views ON COMMIT DROP AS
SELECT place, format('DROP %s %s', kind, name) AS dropping,
    ARRAY[
        format('CREATE %s %s %s AS %s %s', kind, name, 'WITH (' || array_to_string(reloptions, ', ') || ')',
            coalesce(query, rtrim(pg_get_viewdef(v.oid), ';')), CASE WHEN NOT relispopulated THEN 'WITH NO DATA' END),
        format('ALTER %s %s OWNER TO %s', kind, name, relowner::regrole),
        format('COMMENT ON %s %s IS %L', kind, name, obj_description(v.oid, 'pg_class'))
    ]
    || ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = v.oid)
    || ARRAY(
        SELECT format('GRANT %s ON %s TO %s %s', privilege_type, name,
            coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
        FROM aclexplode(relacl)
    ) AS making
FROM (VALUES
{views}
) AS listed (place, name, query)
JOIN pg_class AS v ON v.oid = to_regclass(name) AND relkind IN ('v', 'm')
CROSS JOIN LATERAL (SELECT CASE relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END) AS kinds (kind)"""
_RUN = """\
DO $$ DECLARE step text; BEGIN
    FOR step IN {steps} LOOP
        EXECUTE step;
    END LOOP;
END $$"""
_DROP = _RUN.format(steps="SELECT dropping FROM cascade_views ORDER BY place DESC")
_MAKE = _RUN.format(
    steps="SELECT sql FROM cascade_views, unnest(making) WITH ORDINALITY AS s (sql, n) ORDER BY place, n"
)
_WHAT_IS_KEPT = (
    "The views keep their options, owners, comments, grants and indexes, and get the default privileges of a new one. "
    "Their triggers, and the comments and grants of their columns, are lost. A materialized view is computed again."
)
_FROM_THE_CATALOG = "The queries in this script come from the catalog. Check that no view has been edited since."


def is_automatic(views: Sequence[DependentView], warehouse: Warehouse) -> bool:
    return warehouse.remakes_views and not any(view.problem for view in views)


def around_views(
    script: Script, views: Sequence[DependentView], queries: Mapping[str, str], warehouse: Warehouse
) -> Script:
    """`queries` are for the views, by name, that do not come back as they are."""
    if not (views and script.statements):
        return script
    if not is_automatic(views, warehouse):
        return Script(script.statements, (*script.by_hand, _by_hand(views, warehouse)), script.cautions)
    rows = (
        f"    ({place}, {_text(warehouse.relation(view.name))}, {_text(queries.get(view.name))})"
        for place, view in enumerate(views, 1)
    )
    statements = (_SAVE.format(views=",\n".join(rows)), _DROP, *script.statements, _MAKE)
    cautions = (*script.cautions, _WHAT_IS_KEPT, *([_FROM_THE_CATALOG] if queries else []))
    return Script(statements, script.by_hand, cautions)


def one_by_one(views: Sequence[DependentView]) -> str:
    return ", then ".join(view.name for view in views)


def _by_hand(views: Sequence[DependentView], warehouse: Warehouse) -> str:
    problems = "".join(f" {view.name} needs a person: {view.problem}." for view in views if view.problem)
    return (
        f"{warehouse.title} refuses this while views depend on the column. Save their definitions and grants, and drop "
        f"{one_by_one(views[::-1])}. Afterwards, make {one_by_one(views)} again, to fit the changed table.{problems}"
    )


def _text(value: str | None) -> str:
    return "NULL" if value is None else "'" + value.replace("'", "''") + "'"
