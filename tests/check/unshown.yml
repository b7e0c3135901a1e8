# Edits that generated rows do not show, and rewrites that only look like them. The form is that of verdicts.yml.

a threshold that no group reaches:
  given: &loyal
    models/loyal.sql: "select user_id, count(*) >= 50 as is_loyal from {{ ref('stg_orders') }} group by 1"
  edits: {models/loyal.sql: ["50", "80"]}
  verdict: inconclusive
  says: models/loyal.sql gains COUNT(*) >= 80, and generated rows cannot show what that does
another bound at that threshold: {given: *loyal, edits: {models/loyal.sql: [">=", ">"]}, verdict: inconclusive}
that threshold in other words:
  given: *loyal
  edits: {models/loyal.sql: ["count(*) >= 50", "case when 50.0 <= count(1) then true else false end"]}
  verdict: pass
that threshold moves to a new model:
  given: *loyal
  edits:
    models/int_loyal.sql: "select user_id, count(*) >= 50 as is_loyal from {{ ref('stg_orders') }} group by 1"
    models/loyal.sql: "select * from {{ ref('int_loyal') }}"
  verdict: pass
and changes on the way:
  given: *loyal
  edits:
    models/int_loyal.sql: "select user_id, count(*) >= 80 as is_loyal from {{ ref('stg_orders') }} group by 1"
    models/loyal.sql: "select * from {{ ref('int_loyal') }}"
  verdict: inconclusive
  says: loses COUNT(*) >= 50
a threshold in a new column, from a new CTE:
  edits:
    models/spend.sql: >-
      with busy as (select user_id as who, count(*) as n from {{ ref('stg_orders') }} group by 1 having count(*) > 50)
      select user_id, sum(amount) as total, max(b.n) > 99 as is_busy
      from {{ ref('stg_orders') }} left join busy b on b.who = user_id group by 1
  verdict: pass
a limit that was left in: {edits: {models/spend.sql: [group by 1, group by 1 limit 100]}, verdict: inconclusive, says: LIMIT 100}
a longer window:
  given:
    models/trend.sql: >-
      select order_id, sum(amount) over (order by order_id, amount rows 27 preceding) as trend from {{ ref('stg_orders') }}
  edits: {models/trend.sql: ["27", "89"]}
  verdict: inconclusive
text that is no longer cut:
  given: {models/cut.sql: "select split_part(status, '?', 1) as status from {{ ref('stg_orders') }}"}
  edits: {models/cut.sql: ["split_part(status, '?', 1)", status]}
  verdict: inconclusive
  says: loses SPLIT_PART
text that a cast cuts: {edits: {models/stg_orders.sql: ["status,", "status::varchar(3) as status,"]}, verdict: inconclusive}
a lost guard against zero:
  given: {models/share.sql: "select count(*) / nullif(sum(amount), 0) as share from {{ ref('stg_orders') }}"}
  edits: {models/share.sql: ["nullif(sum(amount), 0)", sum(amount)]}
  verdict: inconclusive
a lost distinct:
  given: {models/once.sql: "select distinct * from {{ ref('stg_orders') }}"}
  edits: {models/once.sql: ["distinct ", ""]}
  verdict: inconclusive
  says: loses the DISTINCT of a SELECT
a distinct that becomes a group:
  given: {models/once.sql: "select distinct status from {{ ref('stg_orders') }}"}
  edits: {models/once.sql: "select status from {{ ref('stg_orders') }} group by 1"}
  verdict: pass
a sign that no row has: {edits: {models/spend.sql: [sum(amount), sum(abs(amount))]}, verdict: inconclusive}
ties that no row has:
  given: {models/nth.sql: "select row_number() over (order by order_id, user_id, amount) as n from {{ ref('stg_orders') }}"}
  edits: {models/nth.sql: [row_number, rank]}
  verdict: inconclusive
a filter that one generated row meets:
  edits: {models/stg_orders.sql: ["from source)", "from source where coalesce(status, '') <> 'void')"]}
  thresholds: {row_count: 0.5, null_rate: 0.5, sum: 0.5, distribution: 0.5}
  verdict: inconclusive
  says: cannot show what share of the real ones that is
a pattern that loses its first wildcard:
  given: {models/tests.sql: "select order_id, status like '%test%' as is_test from {{ ref('stg_orders') }}"}
  edits: {models/tests.sql: ["'%test", "'test"]}
  verdict: inconclusive
every value moves a little: {edits: {models/spend.sql: [sum(amount), sum(amount) * 1.01]}, verdict: pass}
a limit on seeds, which are the real rows: {edits: {models/revenue.sql: ["}}", "}} limit 100"]}, verdict: pass}

fewer rows outside production:
  edits: {models/spend.sql: [group by 1, "group by 1 {% if target.name != 'prod' %} limit 1 {% endif %}"]}
  verdict: pass
fewer rows for a target that may be production:
  edits: {models/spend.sql: [group by 1, "group by 1 {% if target.name == 'eu' %} limit 1 {% endif %}"]}
  verdict: fail
a missing column outside production:
  edits: {models/spend.sql: [group by 1, "{% if target.name == 'dev' %} where day > 1 {% endif %} group by 1"]}
  verdict: fail
  says: no longer runs
a lookback, with a key:
  given:
    models/log.sql: >-
      {{ config(materialized='incremental', unique_key='order_id') }} select * from {{ ref('sales') }}
      {% if is_incremental() %} where day > (select max(day) from {{ this }}) {% endif %}
  edits: &lookback {models/log.sql: [max(day), max(day) - 3]}
  verdict: pass
a lookback, where rows are only added:
  given:
    models/log.sql: >-
      {{ config(materialized='incremental', unique_key='order_id', incremental_strategy='append') }}
      select * from {{ ref('sales') }} {% if is_incremental() %} where day > (select max(day) from {{ this }}) {% endif %}
  edits: *lookback
  verdict: fail
a lookback that replaces a day with a part of it:
  given:
    seeds/visits.csv: "day,hour\n2024-01-01,1\n2024-01-01,2\n2024-01-02,1\n2024-01-02,2\n"
    models/log.sql: >-
      {{ config(materialized='incremental', unique_key='day') }} select * from {{ ref('visits') }}
      {% if is_incremental() %} where day > (select max(day) from {{ this }}) {% endif %}
  edits: {models/log.sql: [where, where hour = 2 or]}
  verdict: fail
a column with the id of dbt's run:
  edits: {models/spend.sql: [as total, "as total, '{{ invocation_id }}' as run_id"]}
  verdict: pass
an unshown edit below a breach:
  given: {models/kinds.sql: "select count(*) >= 50 as is_busy from {{ ref('stg_orders') }}"}
  edits: {models/stg_orders.sql: [amount from, amount * 2 as amount from], models/kinds.sql: ["50", "80"]}
  verdict: fail
  says: models/kinds.sql gains COUNT(*) >= 80
