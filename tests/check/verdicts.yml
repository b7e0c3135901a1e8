# `given` adds to the shop in conftest.py. An edit is a file's text, [old, new], or null to remove it.
# `says` is text in the breaches or gaps. `changes` and `ran` are complete lists.

a comment and a README:
  edits: {README.md: Hello, models/revenue.sql: [select, "-- net of discounts\nselect\n "]}
  verdict: pass
  ran: []
the same logic in a CTE:
  edits:
    models/discounts.sql: >-
      with s as (select *, percent * 0.01 as r from {{ ref('sales') }}) select order_id, amount, r as rate from s
  verdict: pass
  ran: [discounts on seeds, revenue on seeds]
a lost division:
  edits: {models/discounts.sql: ["{{ share('percent') }}", percent]}
  verdict: fail
  says: the sum of rate goes from 0.35 to 35
  changes: []
  ran: [discounts on seeds, revenue on seeds]
a division that PostgreSQL rounds down:
  edits: {models/discounts.sql: ["{{ share('percent') }}", percent / 100]}
  verdict: fail
  says: the sum of rate goes from 0.35 to 0,
a macro:
  edits: {macros/share.sql: [" / ", " * "]}
  verdict: fail
  says: sum of rate
a var:
  edits: {dbt_project.yml: ["100.0", "10.0"]}
  verdict: fail
  says: sum of rate
a seed:
  edits: {seeds/sales.csv: ["100.0,25", "1000.0,25"]}
  verdict: fail
  says: sum of amount
a seed's header:
  edits: {seeds/sales.csv: [percent, pct]}
  verdict: fail
  changes: [sales rename percent pct]
a small move that grows downstream:
  given: {models/big.sql: "select order_id from {{ ref('discounts') }} where amount < 101"}
  edits: {models/discounts.sql: [amount, amount * 1.02 as amount]}
  verdict: fail
  says: "big: the row count goes from 3 to 2"
other rows for a Python model:
  edits: {models/stg_orders.sql: [from source, "from source where status <> 'void'"]}
  verdict: inconclusive
  thresholds: {row_count: 1, null_rate: 1, sum: 1, distribution: 1}
  given: {models/py.py: "def model(dbt, session):\n    return dbt.ref('stg_orders')\n"}
  says: "models/py.py was not run: it is a Python model"
another column under the same name:
  edits: {models/stg_orders.sql: ["status,", "coupon as status,"]}
  verdict: fail
  says: distribution of status
a refactor on generated rows:
  edits: {models/spend.sql: [group by 1, group by user_id]}
  verdict: pass
  ran: [spend on generated rows]
generated rows take their keys from a seed:
  given:
    models/both.sql: >-
      select s.amount, o.status from {{ ref('sales') }} s join {{ source('shop', 'orders') }} o on o.user_id = s.percent
  edits: {models/both.sql: [" join ", " inner join "]}
  verdict: pass
  ran: [both on seeds and generated rows]
an edit that only an incremental run has:
  given:
    models/log.sql: >-
      {{ config(materialized='incremental') }} select * from {{ ref('sales') }}
      {% if is_incremental() %} where day > (select max(day) from {{ this }}) {% endif %}
  edits: {models/log.sql: [day >, day <]}
  verdict: fail
  says: the row count goes from 2 to 0
a join on a tested key, to add a column:
  given:
    models/schema.yml: "models: [{name: spend, columns: [{name: user_id, tests: [unique, {not_null: {}}]}]}]"
    models/wide.sql: "select o.order_id, o.amount from {{ source('shop', 'orders') }} o"
  edits:
    models/wide.sql: >-
      select o.order_id, o.amount, s.total from {{ source('shop', 'orders') }} o
      left join {{ ref('spend') }} s using (user_id)
  verdict: pass
another table, on generated rows:
  edits: {models/spend.sql: ["ref('stg_orders')", "source('shop', 'orders')"]}
  verdict: inconclusive
  says: it now reads wh.raw.orders
a new model:
  edits: {models/new.sql: "select amount from {{ ref('sales') }}"}
  verdict: pass
a new model that cannot be read:
  edits: {models/new.sql: "select {{ some_package.columns() }} from sales"}
  verdict: inconclusive
  says: models/new.sql was not run
another order of columns, above a union:
  given:
    models/pair.sql: "select order_id, percent from {{ ref('sales') }}"
    models/stacked.sql: "select 0 as a, 0 as b union all select * from {{ ref('pair') }}"
  edits: {models/pair.sql: ["order_id, percent", "percent, order_id"]}
  verdict: fail
  says: "stacked: the sum of a"
the same values in a type that divides differently:
  given:
    models/whole.sql: "select percent from {{ ref('sales') }}"
    models/third.sql: "select percent / 20 as part from {{ ref('whole') }}"
  edits: {models/whole.sql: [percent, "percent::float as percent"]}
  verdict: fail
  says: "third: the sum of part"
a new unique key:
  given: {models/log.sql: "{{ config(materialized='incremental', unique_key='day') }} select * from {{ ref('sales') }}"}
  edits: {models/log.sql: ["'day'", "'amount'"]}
  verdict: inconclusive
  says: changes unique_key
a function that DuckDB lacks:
  edits: {models/discounts.sql: ["{{ share('percent') }}", our_udf(percent)]}
  verdict: inconclusive
  says: our_udf
a macro of a package that is not installed:
  edits: {models/discounts.sql: [share, finance_utils.share]}
  verdict: inconclusive
  says: not at hand
SQL that does not parse:
  edits: {models/revenue.sql: select from from (}
  verdict: inconclusive
  says: models/revenue.sql was not run
no rows on either side:
  given: {models/none.sql: "select count(*) as n from {{ ref('sales') }} where amount > 900"}
  edits: {models/none.sql: ["900", "500"]}
  verdict: inconclusive
  says: no values on seeds
a new package version:
  edits: {packages.yml: "packages: [{package: dbt-labs/dbt_utils, version: 1.3.0}]"}
  verdict: inconclusive
  says: packages.yml
a column that does not exist:
  edits: {models/revenue.sql: [amount, amuont]}
  verdict: fail
  says: no longer runs

a rename behind a star:
  edits: {models/stg_orders.sql: ["user_id,", "user_id as buyer_id,"]}
  verdict: fail
  changes: [stg_orders rename user_id buyer_id]
  says: user_id in models/spend.sql:1
a rename that the change mends:
  edits:
    models/stg_orders.sql: ["user_id,", "user_id as buyer_id,"]
    models/spend.sql: [user_id, buyer_id as user_id]
  verdict: pass
  changes: [stg_orders rename user_id buyer_id]
a rename that the change carries through:
  edits:
    models/stg_orders.sql: ["user_id,", "user_id as buyer_id,"]
    models/spend.sql: [user_id, buyer_id]
  verdict: pass
  changes: [stg_orders rename user_id buyer_id, spend rename user_id buyer_id]
a rename that is mended with the wrong column:
  edits:
    models/stg_orders.sql: ["user_id,", "user_id as buyer_id,"]
    models/spend.sql: [user_id, order_id as user_id]
  verdict: fail
  says: "spend: the"
a rename that another repository filters on:
  edits: {models/stg_orders.sql: ["status,", "status as state,"]}
  verdict: fail
  says: filters, joins or groups on status in models/paid.sql:1
a rename that travels through a star to a reader:
  given:
    models/copy.sql: "select * from {{ ref('discounts') }}"
    models/revenue.sql: "select sum(rate) as net from {{ ref('copy') }}"
  edits: {models/discounts.sql: [as rate, as share]}
  verdict: fail
  changes: [discounts rename rate share, copy rename rate share]
  says: "copy: wh.analytics.revenue computes with rate"
a rename that leaves a test behind:
  given: {models/schema.yml: "models: [{name: revenue, columns: [{name: net, data_tests: [not_null]}]}]"}
  edits: {models/revenue.sql: [as net, as income]}
  verdict: fail
  says: models/schema.yml
a rename with its test:
  given: {models/schema.yml: "models: [{name: revenue, columns: [{name: net, data_tests: [not_null]}]}]"}
  edits: {models/revenue.sql: [as net, as income], models/schema.yml: [net, income]}
  verdict: pass
a new name for a new expression is not a certain rename:
  edits: {models/discounts.sql: ["{{ share('percent') }} as rate", percent as rate_percent]}
  verdict: fail
  changes: ["discounts rename? rate rate_percent"]
a rename in a model that the catalog lacks:
  given: {models/extra.sql: "select amount from {{ ref('sales') }}"}
  edits: {models/extra.sql: [amount, amount as price]}
  verdict: inconclusive
  says: the catalog does not have extra
an added column:
  edits: {models/stg_orders.sql: ["status,", "status, coupon,"]}
  verdict: pass
  changes: [stg_orders add coupon]
  ran: [stg_orders on generated rows]
a number that becomes text:
  edits: {models/stg_orders.sql: ["user_id,", "user_id::text as user_id,"]}
  verdict: fail
  changes: [stg_orders retype user_id VARCHAR, spend retype user_id VARCHAR]
a removed model that is still read:
  edits: {models/discounts.sql: null}
  verdict: fail
  says: models/revenue.sql
a removed model that nothing reads:
  edits: {models/revenue.sql: null}
  verdict: pass
  changes: [revenue drop_table]
a model that moves to another folder:
  edits:
    models/revenue.sql: null
    models/marts/revenue.sql: "select sum(amount * (1 - rate)) as net from {{ ref('discounts') }}"
  verdict: pass
  changes: []

a migration that breaks a model:
  edits: {migrations/2.sql: alter table raw.orders rename column user_id to customer_id;}
  verdict: fail
  says: user_id in models/stg_orders.sql:2
a migration with its repair:
  edits:
    migrations/2.sql: alter table raw.orders rename column user_id to customer_id;
    models/stg_orders.sql: ["user_id,", "customer_id as user_id,"]
  verdict: pass
  changes: [raw.orders rename user_id customer_id]
  ran: [stg_orders on generated rows]
a migration that drops what nothing reads:
  edits: {migrations/2.sql: alter table raw.orders drop column coupon;}
  verdict: pass
  changes: [raw.orders drop coupon]
a migration that changes data:
  edits: {migrations/2.sql: update raw.orders set amount = amount / 100;}
  verdict: inconclusive
  says: migrations/2.sql:1 changes data
