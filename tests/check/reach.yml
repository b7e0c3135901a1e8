# Edits whose effect is not in the SQL of the edited model. The form is that of verdicts.yml; `files` replaces the shop's.

a hook in dbt_project.yml:
  edits: {dbt_project.yml: ["vars:", "models: {analytics: {+post-hook: 'delete from {{ this }}'}}\nvars:"]}
  verdict: inconclusive
  says: and 1 more change hooks
a hook in YAML:
  edits: {models/schema.yml: "models: [{name: spend, config: {post_hook: 'delete from {{ this }}'}}]"}
  verdict: inconclusive
  says: models/spend.sql changes hooks
a macro that a hook of the project calls:
  given:
    dbt_project.yml: "name: analytics\nvars: {scale: 100.0}\non-run-end: ['{{ tidy() }}']\n"
    macros/tidy.sql: "{% macro tidy() %}delete from raw.orders where amount < 0{% endmacro %}"
  edits: {macros/tidy.sql: ["<", ">"]}
  verdict: inconclusive
  says: on-run-end
a table that becomes incremental:
  edits: {models/spend.sql: [select, "{{ config(materialized='incremental') }} select"]}
  verdict: inconclusive
  says: changes materialized
the columns that a merge updates:
  given: {models/log.sql: "{{ config(materialized='incremental', unique_key='day') }} select * from {{ ref('sales') }}"}
  edits: {models/log.sql: ["'day'", "'day', merge_update_columns=['amount']"]}
  verdict: inconclusive
  says: changes merge_update_columns
the project's own materialization:
  given:
    macros/table.sql: "{% materialization table, default %}create table {{ this }} as {{ sql }}{% endmaterialization %}"
  edits: {macros/table.sql: ["{{ sql }}", "{{ sql }} limit 0"]}
  verdict: inconclusive
  says: the materialization table
a snapshot in YAML:
  given:
    snapshots/s.yml: "snapshots: [{name: history, relation: ref('discounts'), config: {strategy: check, unique_key: order_id, check_cols: all}}]"
  edits: {snapshots/s.yml: ["key: order_id", "key: amount"]}
  verdict: inconclusive
  says: the snapshot history
another environment variable:
  given: {models/fx.sql: "select amount * {{ env_var('RATE') }} as amount from {{ ref('sales') }}"}
  edits: {models/fx.sql: [RATE, FEE]}
  verdict: inconclusive
  says: not at hand
an added column that makes a name ambiguous:
  given: {models/both.sql: "select status, rate from {{ ref('stg_orders') }} join {{ ref('discounts') }} using (order_id)"}
  edits: {models/discounts.sql: ["amount,", "amount, 'x' as status,"]}
  verdict: fail
  says: Ambiguous reference
an added column below a distinct star:
  given:
    models/kinds.sql: "select 1 as kind from {{ ref('sales') }}"
    models/n.sql: "select count(*) as n from (select distinct * from {{ ref('kinds') }}) k"
  edits: {models/kinds.sql: ["as kind", "as kind, order_id"]}
  verdict: fail
  says: goes from 1 to 3
an added column that a star has twice:
  given: {models/wide.sql: "select d.*, 1 as fee from {{ ref('discounts') }} d"}
  edits: {models/discounts.sql: ["amount,", "amount, 2 as fee,"]}
  verdict: fail
  says: two columns called fee
a seed that nothing here reads:
  given: {seeds/rates.csv: "code,rate\na,1\nb,2\n"}
  edits: {seeds/rates.csv: ["b,2", "b,200"]}
  verdict: fail
  says: goes from 3 to 201
a seed that becomes a model:
  given: {seeds/one.csv: "a\n1\n", models/two.sql: "select a from {{ ref('one') }}"}
  edits: {seeds/one.csv: null, models/one.sql: select 1 as a}
  verdict: pass
a new name for the project:
  edits: {dbt_project.yml: [analytics, shop]}
  verdict: pass
a new name for a model that keeps its table:
  edits:
    models/discounts.sql: null
    models/rates.sql: "{{ config(alias='discounts') }} select order_id, amount, {{ share('percent') }} as rate from {{ ref('sales') }}"
    models/revenue.sql: [discounts, rates]
  verdict: pass
a rename in an ephemeral model:
  given:
    models/e1.sql: "{{ config(materialized='ephemeral') }} select amount from {{ ref('sales') }}"
    models/top.sql: "select max(amount) as top from {{ ref('e1') }}"
  edits: {models/e1.sql: [amount, amount as price], models/top.sql: [amount, price]}
  verdict: pass
a small move below three ephemeral models:
  given:
    models/e1.sql: "{{ config(materialized='ephemeral') }} select amount from {{ ref('sales') }}"
    models/e2.sql: "{{ config(materialized='ephemeral') }} select * from {{ ref('e1') }}"
    models/e3.sql: "{{ config(materialized='ephemeral') }} select * from {{ ref('e2') }}"
    models/top.sql: "select count(*) as top from {{ ref('e3') }} where amount <= 100"
  edits: {models/e1.sql: [amount, amount + 1 as amount]}
  verdict: fail
  says: goes from 3 to 2
a macro in Python, in SQLMesh:
  files: &mesh
    config.yaml: "model_defaults: {dialect: postgres}\nvariables: {low: 5}"
    models/spend.sql: "MODEL (name analytics.spend, kind FULL);\nselect user_id, sum(amount) as total from wh.raw.orders where amount > @low group by 1"
    models/fx.sql: "MODEL (name analytics.fx, kind FULL);\nselect @convert(amount) as total from wh.raw.orders"
    models/py.py: "from sqlmesh import model\n@model('analytics.py', columns={'a': 'int'})\ndef execute(context, **kwargs):\n    return context.fetchdf('select 1 as a')\n"
    macros/m.py: "from sqlmesh import macro\n@macro()\ndef convert(evaluator, x):\n    return x * 2\n"
  edits: {macros/m.py: ["* 2", "* 3"]}
  verdict: inconclusive
a model in Python, in SQLMesh: {files: *mesh, edits: {models/py.py: ["1 as a", "2 as b"]}, verdict: inconclusive}
a var in dataform.json:
  files: &df
    dataform.json: '{"defaultDatabase": "wh", "defaultSchema": "analytics", "vars": {"low": "5"}}'
    definitions/spend.sqlx: "config {type: \"table\"}\nselect user_id, sum(amount) as total from wh.raw.orders where amount > ${dataform.projectConfig.vars.low} group by 1"
    definitions/fx.sqlx: "config {type: \"table\"}\nselect ${money.convert(\"amount\")} as total from wh.raw.orders"
    definitions/op.sqlx: "config {type: \"operations\"}\ndelete from wh.raw.orders where amount < 0"
    definitions/j.js: "publish('j').query(ctx => `select 1 as a`);"
    includes/money.js: "function convert(x) { return [x, 2].join(' * '); }\nmodule.exports = {convert};"
  edits: {dataform.json: ['"5"', '"500000"']}
  verdict: fail
an action in JavaScript: {files: *df, edits: {definitions/j.js: ["1 as a", "2 as b"]}, verdict: inconclusive}
a unit test in Dataform:
  files: *df
  edits: {definitions/t.sqlx: "config {type: \"test\", dataset: \"spend\"}\nselect 1 as user_id, 2 as total"}
  verdict: pass
an operation in Dataform: {files: *df, edits: {definitions/op.sqlx: ["<", ">"]}, verdict: inconclusive}
a project file that does not parse: {edits: {dbt_project.yml: "name: [analytics"}, verdict: fail}
the repair of a project file: {given: {dbt_project.yml: "name: [analytics"}, edits: {dbt_project.yml: "name: analytics"}, verdict: inconclusive}
a project without a name: {edits: {dbt_project.yml: ["name:", "title:"]}, verdict: fail}
a removed project file: {edits: {dbt_project.yml: null}, verdict: inconclusive, says: dbt_project.yml is removed}
a rename that breaks the reader of an ephemeral model:
  given:
    models/e1.sql: "{{ config(materialized='ephemeral') }} select amount from {{ ref('sales') }}"
    models/top.sql: "select max(amount) as top from {{ ref('e1') }}"
  edits: {models/e1.sql: [amount, amount as price]}
  verdict: fail
  says: it no longer runs
a model that becomes a seed:
  given: {models/one.sql: select 1 as a, models/two.sql: "select a from {{ ref('one') }}"}
  edits: {models/one.sql: null, seeds/one.csv: "a\n2\n"}
  verdict: fail
a comment in a model that cannot be run:
  given: {models/fx.sql: "select {{ money.convert('amount', 'EUR') }} as amount from {{ ref('sales') }}"}
  edits: {models/fx.sql: [select, "{# in euros #}\n-- net\nselect"]}
  verdict: pass
a rename in an ephemeral model below a star that another repository reads:
  given:
    models/base.sql: "{{ config(materialized='ephemeral') }} select order_id, user_id, status, amount from {{ source('shop', 'orders') }}"
    models/stg_orders.sql: "select * from {{ ref('base') }}"
  edits: {models/base.sql: ["status,", "status as state,"]}
  verdict: fail
a migration that adds an ambiguous column:
  given: {models/both.sql: "select rate from {{ source('shop', 'orders') }} join {{ ref('discounts') }} using (order_id)"}
  edits: {migrations/2.sql: alter table raw.orders add column rate numeric;}
  verdict: fail
  says: Ambiguous reference
a migration that adds a column to what cannot be run:
  given: {models/both.sql: "select our_udf(status) as x from {{ source('shop', 'orders') }}"}
  edits: {migrations/2.sql: alter table raw.orders add column rate numeric;}
  verdict: pass
an alias where PostgreSQL does not see it:
  given: {models/big.sql: "select amount from {{ ref('sales') }} where amount > 50"}
  edits: {models/big.sql: "select amount, amount as price from {{ ref('sales') }} where price > 50"}
  verdict: fail
  says: price is only an alias
an alias where PostgreSQL sees it:
  edits: {models/spend.sql: ["group by 1", "group by 1 order by total"]}
  verdict: pass
a macro that nothing calls:
  edits: {macros/audit.sql: "{% macro audit() %}select 1{% endmacro %}"}
  verdict: pass
