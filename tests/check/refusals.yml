# As in verdicts.yml. `says` is in a breach of the rule dbt_refuses, or in such a gap if the verdict is inconclusive.
# Without it there is neither. `finance` are further files of the other repository.
projects:
  - &contracted
    models/counts.sql: "select order_id, count(*) as n from {{ source('shop', 'orders') }} group by 1"
    models/counts.yml: |
      models:
        - name: counts
          config: {materialized: table, contract: {enforced: true}}
          columns:
            - {name: order_id, data_type: integer}
            - {name: n, data_type: bigint}
  - &starred
    models/copy.sql: "{{ config(contract={'enforced': true}) }} select * from {{ ref('middle') }}"
    models/middle.sql: "with t as (select * from {{ ref('top') }}) select t.* from t"
    models/top.sql: "select order_id, percent from {{ ref('sales') }}"
    models/copy.yml: "models: [{name: copy, columns: [{name: order_id, data_type: int}, {name: percent, data_type: int}]}]"
  - &opaque
    models/days.sql: "select order_id, extract(year from day) as year from {{ ref('sales') }}"
    models/days.yml: |
      models:
        - name: days
          config: {contract: {enforced: true}}
          columns: [{name: order_id, data_type: int}, {name: year, data_type: numeric}]
  - &versioned
    models/people_v1.sql: "select order_id, percent from {{ ref('sales') }}"
    models/people_v2.sql: "select order_id, day from {{ ref('sales') }}"
    models/people.yml: |
      models:
        - name: people
          latest_version: 1
          access: public
          config: {materialized: table, contract: {enforced: true}}
          columns: [{name: order_id, data_type: int, constraints: [{type: not_null}]}, {name: percent, data_type: int}]
          versions:
            - v: 1
            - v: 2
              columns: [{include: "*", exclude: [percent]}, {name: day, data_type: date}]
  - &grouped
    models/groups.yml: |
      groups: [{name: money, owner: {name: M}}, {name: growth, owner: {name: G}}]
      models:
        - {name: discounts, config: {access: private, group: money}}
        - {name: revenue, config: {group: money}}
  - &strict
    models/log.sql: |
      {{ config(materialized='incremental', on_schema_change='fail') }}
      select order_id, amount from {{ source('shop', 'orders') }}
  - &plain
    models/log.sql: "{{ config(materialized='incremental') }} select order_id, amount from {{ source('shop', 'orders') }}"
  - &mesh
    dependencies.yml: "projects: [{name: analytics}]"
    models/buyers.sql: "select order_id from {{ ref('analytics', 'people') }}"

cases:
  a column that the contract lacks:
    given: *contracted
    edits: {models/counts.sql: ["order_id,", "order_id, 1 as one,"]}
    verdict: fail
    says: its column one is not in its enforced contract
  a new column with its entry:
    given: *contracted
    edits:
      models/counts.sql: ["order_id,", "order_id, max(status) as status,"]
      models/counts.yml: ["      - {name: n,", "      - {name: status, data_type: string}\n      - {name: n,"]
    verdict: pass
  another type than the contract's:
    given: *contracted
    edits: {models/counts.sql: ["count(*)", "count(*)::int"]}
    verdict: fail
    says: n is int, and its enforced contract says bigint
  the same where the warehouse has one type for both:
    given: *contracted
    dialect: snowflake
    edits: {models/counts.sql: ["count(*)", "count(*)::int"]}
    verdict: pass
  another name for the contract's type:
    given: *opaque
    edits: {models/days.yml: [numeric, "decimal(4)"]}
    verdict: pass
  another type in the YAML alone:
    given: *opaque
    edits: {models/days.yml: [numeric, integer]}
    verdict: fail
    says: year is decimal, and its enforced contract says integer
  a type that only the warehouse knows:
    given: *opaque
    edits: {models/days.sql: ["extract(year from day)", "extract(isoyear from day)"]}
    verdict: inconclusive
    says: only a cast to that would show
  an untouched column of such a type:
    given: *opaque
    edits: {models/days.sql: ["}}", "}} where order_id > 0"]}
    verdict: pass
  a contract that was broken already:
    given: {<<: *contracted, models/counts.sql: "select 1::bigint as order_id, 2 as other"}
    edits: {models/counts.sql: ["2 as", "(2) as"]}
    verdict: pass
  a contract from the project's file:
    edits: {dbt_project.yml: ["vars:", "models: {analytics: {revenue: {+contract: {enforced: true}}}}\nvars:"]}
    verdict: fail
    says: its YAML lists no columns
  a column that arrives through stars:
    given: *starred
    edits: {models/top.sql: ["percent", "percent, day"]}
    verdict: fail
    says: "copy: dbt refuses it: its column day"
  a type that arrives through stars, and that DuckDB does not show:
    given: *starred
    edits: {models/top.sql: ["percent", "percent::bigint as percent"]}
    verdict: fail
    says: "copy: dbt refuses it: percent is bigint"
  a type that arrives from a migration:
    given: *contracted
    edits: {migrations/2.sql: alter table raw.orders alter column order_id type bigint;}
    verdict: fail
    says: order_id is bigint

  a column that a version excludes:
    given: *versioned
    edits: {models/people_v2.sql: ["day", "day, percent"]}
    verdict: fail
    says: "people v2: dbt refuses it: its column percent"
  a version that loses a constraint:
    given: *versioned
    edits: {models/people.yml: [", constraints: [{type: not_null}]", ""]}
    verdict: fail
    says: order_id loses its not_null constraint
  a version that is removed:
    given: *versioned
    edits: {models/people_v2.sql: null}
    verdict: fail
    says: it is removed, which breaks the contract
  a ref to a version that is not there:
    given: *versioned
    edits: {models/new.sql: "select * from {{ ref('people', v=3) }}"}
    verdict: fail
    says: finds no version of that model
  a model that another project refs is no longer public:
    given: *versioned
    finance: *mesh
    edits: {models/people.yml: [public, protected]}
    verdict: fail
    says: "buyers in finance: dbt refuses it: ref('analytics', 'people') is now protected"
  the same where none does:
    given: *versioned
    edits: {models/people.yml: [public, protected]}
    verdict: pass
  a latest version with fewer columns for another project:
    given: *versioned
    finance: *mesh
    edits: {models/people.yml: ["latest_version: 1", "latest_version: 2"]}
    verdict: inconclusive
    says: now gets people v2, which lacks percent
  a new ref to another project's protected model:
    given: {dependencies.yml: "projects: [{name: finance}]"}
    edits: {models/new.sql: "select order_id from {{ ref('finance', 'paid') }}"}
    verdict: fail
    says: is protected
  a reader that leaves the group of a private model:
    given: *grouped
    edits: {models/groups.yml: ["{group: money}", "{group: growth}"]}
    verdict: fail
    says: ref('discounts') is private to the group money
  a group that is removed:
    given: *grouped
    edits: {models/groups.yml: ["name: money", "name: cash"]}
    verdict: fail
    says: its group money is not defined

  a new column under fail:
    given: *strict
    edits: {models/log.sql: ["amount", "amount, status"]}
    verdict: fail
    says: it gains status under on_schema_change='fail'
  another size under fail:
    given: *strict
    edits: {models/log.sql: ["amount", "amount::numeric(12, 2) as amount"]}
    verdict: fail
    says: amount goes from decimal to decimal(12, 2)
  a new column with a way to add it:
    given: *strict
    edits: {models/log.sql: ["'fail') }}\nselect order_id", "'append_new_columns') }}\nselect order_id, status"]}
    verdict: pass
  a new column that dbt ignores:
    given: *plain
    edits: {models/log.sql: ["amount", "amount, status"]}
    verdict: pass
  a reader of such a column:
    given: *plain
    edits: {models/log.sql: ["amount", "amount, status"], models/new.sql: "select status from {{ ref('log') }}"}
    verdict: fail
    says: does not add status to its table, and new reads it
  a lost column that dbt still inserts:
    given: *plain
    edits: {models/log.sql: [", amount", ""]}
    verdict: fail
    says: it loses amount
  a column that dbt has to drop from under a view:
    given:
      models/log.sql: |
        {{ config(materialized='incremental', on_schema_change='sync_all_columns') }}
        select order_id, amount from {{ ref('sales') }}
      models/latest.sql: "select * from {{ ref('log') }}"
    edits: {models/log.sql: [", amount", ""]}
    verdict: fail
    says: it has to alter amount in its table, on which latest depends
  text that dbt has to widen under a view:
    given:
      models/log.sql: "{{ config(materialized='incremental') }} select day::varchar(10) as day from {{ ref('sales') }}"
      models/latest.sql: "select max(day) as day from {{ ref('log') }}"
    edits: {models/log.sql: ["varchar(10)", text]}
    verdict: fail
    says: it has to alter day
  a key that no longer compares with the stored ones:
    given:
      models/log.sql: "{{ config(materialized='incremental', unique_key='id') }} select '1' as id from {{ ref('sales') }}"
    edits: {models/log.sql: ["'1'", "1"]}
    verdict: fail
    says: dbt compares it with the rows in its table
  a cast of text that no real rows try:
    given: {models/codes.sql: "select coupon from {{ source('shop', 'orders') }}"}
    edits: {models/codes.sql: [coupon, "coupon::int as coupon"]}
    verdict: inconclusive
    says: cannot show that its values convert
  a ref that only an incremental run has:
    given: *plain
    edits: {models/log.sql: ["orders') }}", "orders') }} {% if is_incremental() %} -- {{ ref('sales') }}\n{% endif %}"]}
    verdict: fail
    says: depends_on
  a ref in the incremental branch of a view, which dbt never takes:
    given: {models/log.sql: "select * from {{ ref('stg_orders') }}"}
    edits: {models/log.sql: ["orders') }}", "orders') }} {% if is_incremental() %} -- {{ ref('gone') }}\n{% endif %}"]}
    verdict: pass
  a seed with a new column:
    given: {seeds/codes.csv: "a\n1\n"}
    edits: {seeds/codes.csv: "a,b\n1,2\n"}
    verdict: fail
    says: its table has no column b
  a snapshot in YAML that loses its key:
    given:
      models/top.sql: "select order_id, percent from {{ ref('sales') }}"
      snapshots/s.yml: |
        snapshots: [{name: s, relation: "ref('top')", config: {unique_key: order_id, strategy: check, check_cols: all}}]
    edits: {models/top.sql: ["order_id, ", ""]}
    verdict: fail
    says: its unique_key names order_id

  a ref to nothing, beside packages of macros:
    given: {packages.yml: "packages: [{package: dbt-labs/dbt_utils, version: 1.3.0}]"}
    edits: {models/revenue.sql: [discounts, discount]}
    verdict: fail
    says: ref('discount') finds no model, seed or snapshot (models/revenue.sql)
  the same beside a package that may have it:
    given: {packages.yml: "packages: [{package: fivetran/stripe, version: 1.0.0}]"}
    edits: {models/new.sql: "select id from {{ ref('stripe__charges') }}"}
    verdict: inconclusive
    says: stripe may have it
  a ref that a macro computes:
    given: {macros/pick.sql: "{% macro pick(x) %}{{ ref('stg_' ~ x) }}{% endmacro %}"}
    edits: {models/new.sql: "select * from {{ pick('users') }}"}
    verdict: fail
    says: ref('stg_users')
  a ref that is never rendered:
    edits: {models/revenue.sql: ["select", "{# {{ ref('old') }} #} select"]}
    verdict: pass
  a source that is no longer declared:
    edits: {models/sources.yml: ["name: orders", "name: purchases, identifier: orders"]}
    verdict: fail
    says: source('shop', 'orders') finds no table
  a disabled model that is read:
    edits: {dbt_project.yml: ["vars:", "models: {analytics: {discounts: {+enabled: false}}}\nvars:"]}
    verdict: fail
    says: ref('discounts') is disabled
  a removed model that an exposure needs:
    given: {models/e.yml: "exposures: [{name: board, type: dashboard, depends_on: [\"ref('revenue')\"]}]"}
    edits: {models/revenue.sql: null}
    verdict: fail
    says: the exposure board
  a removed model that a Python model reads:
    given: {models/py.py: "def model(dbt, session):\n    return dbt.ref('revenue')\n"}
    edits: {models/revenue.sql: null}
    verdict: fail
    says: "py: dbt refuses it"
  a test that dbt would drop:
    edits:
      models/t.yml: "models: [{name: spend, columns: [{name: user_id, tests: [{relationships: {to: \"ref('x')\"}}]}]}]"
    verdict: inconclusive
    says: no longer runs the test
  a test on no column:
    edits: {models/t.yml: "models: [{name: spend, columns: [{name: totl, data_tests: [not_null]}]}]"}
    verdict: fail
    says: its test not_null names totl
  a singular test on no column:
    edits: {tests/positive.sql: "select * from {{ ref('revenue') }} where gross < 0"}
    verdict: fail
    says: it names gross, which none of its tables has
  a singular test on one that is there:
    edits: {tests/positive.sql: "select * from {{ ref('revenue') }} where net < 0"}
    verdict: pass
  two models of one name:
    edits: {models/more/revenue.sql: "select sum(amount * (1 - rate)) as net from {{ ref('discounts') }}"}
    verdict: fail
    says: two models have this name
  a cycle:
    edits: {models/discounts.sql: ["select", "-- {{ ref('revenue') }}\nselect"]}
    verdict: fail
    says: discounts -> revenue -> discounts
  a removed macro:
    edits: {macros/share.sql: null}
    verdict: fail
    says: it calls the macro share
  a removed docs block:
    given:
      models/d.md: "{% docs net %}After discounts.{% enddocs %}"
      models/d.yml: "models: [{name: revenue, description: \"{{ doc('net') }}\"}]"
    edits: {models/d.md: null}
    verdict: fail
    says: no docs block
  Jinja that does not parse:
    edits: {models/new.sql: "select 1\n{% if x %}"}
    verdict: fail
    says: its Jinja is not valid
  YAML that does not parse:
    edits: {models/t.yml: "models:\n  - name: spend\n   columns: []\n"}
    verdict: fail
    says: models/t.yml:3

  a comma before FROM:
    edits: {models/spend.sql: [as total, "as total,"]}
    verdict: fail
    says: a comma that separates nothing
  a comma at the end: {edits: {models/spend.sql: [group by 1, "group by 1,"]}, verdict: fail, says: a comma}
  a comma that DuckDB takes: {dialect: duckdb, edits: {models/spend.sql: [as total, "as total,"]}, verdict: pass}
  a semicolon:
    edits: {models/spend.sql: [group by 1, "group by 1 -- by user\n;"]}
    verdict: fail
    says: ends in a semicolon
  a semicolon in a comment: {edits: {models/spend.sql: [group by 1, "group by user_id -- was 1;"]}, verdict: pass}
  QUALIFY on PostgreSQL:
    edits: {models/revenue.sql: ["}}", "}} qualify row_number() over () = 1"]}
    verdict: fail
    says: postgres has no QUALIFY
  GROUP BY ALL on PostgreSQL: {edits: {models/spend.sql: [by 1, by all]}, verdict: fail, says: no GROUP BY ALL}
  EXCLUDE on PostgreSQL:
    edits: {models/new.sql: "select * exclude (day) from {{ ref('sales') }}"}
    verdict: fail
    says: no EXCLUDE
  a function of another warehouse:
    edits: {models/new.sql: "select ifnull(amount, 0) as amount from {{ ref('sales') }}"}
    verdict: inconclusive
    says: no built-in ifnull()
  a type of another warehouse:
    edits: {models/new.sql: "select cast(day as string) as day from {{ ref('sales') }}"}
    verdict: inconclusive
    says: no built-in type string
  a float that is rounded on PostgreSQL:
    edits: {models/new.sql: "with s as (select percent::float / 3 as x from {{ ref('sales') }}) select round(x, 2) as x from s"}
    verdict: inconclusive
    says: round() of a float
  a number that is rounded, and compared with a string:
    edits: {models/new.sql: "select round(percent / 3.0, 2) as number from {{ ref('sales') }} where percent = '25'"}
    verdict: pass
  a join of text with a number:
    edits: {models/new.sql: "select day from {{ ref('sales') }} s join {{ ref('stg_orders') }} o on o.status = s.percent"}
    verdict: inconclusive
    says: comparison of text with a number
