# SQLMesh's models, audits, external models and unit tests.

- name: the header keeps its names and the external model follows
  plain: true
  files:
    config.yaml: |
      model_defaults:
        dialect: duckdb
    models/m.sql: |
      /* The buyer's orders; by user_id */
      MODEL (
        name marts.buyers,
        description "It's one row
          for each user_id; really",
        kind INCREMENTAL_BY_TIME_RANGE (time_column ordered_at),
        grain (order_id, user_id),
        audits (unique_values(columns := [user_id]))
      );

      select order_id, user_id, ordered_at from wh.raw.orders where ordered_at between \@start_ds and \@end_ds;
    external_models.yaml: |
      - name: '"wh"."raw"."orders"'
        columns:
          order_id: INT
          user_id: INT  # the buyer
      - name: wh.raw.users
        columns: {user_id: INT}
  after:
    models/m.sql: |
      /* The buyer's orders; by user_id */
      MODEL (
        name marts.buyers,
        description "It's one row
          for each user_id; really",
        kind INCREMENTAL_BY_TIME_RANGE (time_column ordered_at),
        grain (order_id, user_id),
        audits (unique_values(columns := [user_id]))
      );

      select order_id, customer_id as user_id, ordered_at from wh.raw.orders where ordered_at between \@start_ds and \@end_ds;
    external_models.yaml: |
      - name: '"wh"."raw"."orders"'
        columns:
          order_id: INT
          customer_id: INT  # the buyer
      - name: wh.raw.users
        columns: {user_id: INT}

- name: a namesake needs nothing
  plain: true
  files:
    models/m.sql: |
      MODEL (name staging.orders, grain user_id);
      select user_id from legacy.orders
    external_models/old.yaml: |
      - name: legacy.orders
        columns: {user_id: INT}

- name: a fix by hand needs nothing
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m, grain user_id);
      select customer_id as user_id from raw.orders
    schema.yaml: |
      - name: raw.orders
        columns: {customer_id: INT}

- name: a star is bridged
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select * from raw.orders
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select * rename (customer_id as user_id) from raw.orders

- name: a cast keeps the name of its column
  plain: true
  files:
    external_models.yaml: |
      - name: raw.orders
        columns: {user_id: INT, amount: INT}
    models/m.sql: |
      MODEL (name marts.m);
      with o as (select distinct user_id::int, amount::text /* the sum */ from raw.orders)
      select user_id::text, amount from o
  after:
    external_models.yaml: |
      - name: raw.orders
        columns: {customer_id: INT, amount: INT}
    models/m.sql: |
      MODEL (name marts.m);
      with o as (select distinct customer_id::int as user_id, amount::text /* the sum */ from raw.orders)
      select user_id::text, amount from o

- name: a cast keeps its name on a warehouse that gives it none
  plain: true
  dialect: bigquery
  strategy: propagate
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select cast(o.user_id as string), cast(amount as string) from raw.orders as o
    models/n.sql: |
      MODEL (name marts.n);
      select user_id from marts.m
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select cast(o.customer_id as string) as user_id, cast(amount as string) from raw.orders as o

- name: a column that is called like a key of YAML
  plain: true
  table: wh.raw.users
  rename: {name: title}
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select name from raw.users
    external_models.yaml: |
      - name: raw.users
        columns: {name: TEXT}
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select title as name from raw.users
    external_models.yaml: |
      - name: raw.users
        columns: {title: TEXT}

- name: both outcomes of IF
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select order_id, \@IF(\@gateway = 'prod', user_id, 0 as user_id), \@IF(\@wide, status) from raw.orders where \@IF(\@strict, user_id > 0, true)
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select order_id, \@IF(\@gateway = 'prod', customer_id as user_id, 0 as user_id), \@IF(\@wide, status) from raw.orders where \@IF(\@strict, customer_id > 0, true)

- name: a clause behind a condition
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select order_id from raw.orders \@WHERE(\@strict) user_id > 0 \@ORDER_BY(true) user_id
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select order_id from raw.orders \@WHERE(\@strict) customer_id > 0 \@ORDER_BY(true) customer_id

- name: an item of EACH
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select order_id from raw.orders where \@AND(\@EACH([status], c -> c is not null), user_id > 0) order by \@EACH([user_id, amount], c -> c + 1)
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select order_id from raw.orders where \@AND(\@EACH([status], c -> c is not null), customer_id > 0) order by \@EACH([customer_id, amount], c -> c + 1)

- name: an item of EACH that is an output too
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select \@EACH([user_id, amount], c -> sum(c) as total_\@c) from raw.orders
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select \@EACH([user_id, amount], c -> sum(c) as total_\@c) from (select * rename (customer_id as user_id) from raw.orders) as orders

- name: the body of EACH
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select \@EACH([10, 11], n -> count(case when user_id = n then 1 end) as user_\@{n}) from raw.orders
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select \@EACH([10, 11], n -> count(case when customer_id = n then 1 end) as user_\@{n}) from raw.orders

- name: a value that DEF sets
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      \@DEF(key, user_id);
      \@DEF(known, x -> x is not null);
      select \@key as buyer from raw.orders where \@known(\@key)
  after:
    models/m.sql: |
      MODEL (name marts.m);
      \@DEF(key, customer_id);
      \@DEF(known, x -> x is not null);
      select \@key as buyer from raw.orders where \@known(\@key)

- name: a value of DEF takes no alias
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      \@DEF(key, user_id);
      select \@key from raw.orders
  after:
    models/m.sql: |
      MODEL (name marts.m);
      \@DEF(key, user_id);
      select \@key from (select * rename (customer_id as user_id) from raw.orders) as orders

- name: built-in macros
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select \@GENERATE_SURROGATE_KEY(order_id, user_id) as id, \@SAFE_DIV(amount, user_id) as share from raw.orders
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select \@GENERATE_SURROGATE_KEY(order_id, customer_id) as id, \@SAFE_DIV(amount, customer_id) as share from raw.orders

- name: what a macro in Python is given keeps its name
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select \@hashed(user_id) from raw.orders
    macros/m.py: |
      from sqlmesh import macro

      \@macro()
      def hashed(evaluator, column):
          return f"md5({column}::text) as {column.name}_hash"

      \@macro()
      def is_known(evaluator):
          return "user_id > 0"
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select \@hashed(user_id) from (select * rename (customer_id as user_id) from raw.orders) as orders

- name: a macro in Python that does not name the column
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select \@hashed(status), user_id from raw.orders
    macros/m.py: |
      from sqlmesh import macro

      \@macro()
      def hashed(evaluator, column):
          return f"md5({column}::text) as {column.name}_hash"

      \@macro()
      def is_known(evaluator):
          return "user_id > 0"
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select \@hashed(status), customer_id as user_id from raw.orders

- name: a macro in Python that names the column
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select order_id from raw.orders
      where \@is_known()
    macros/m.py: |
      from sqlmesh import macro

      \@macro()
      def hashed(evaluator, column):
          return f"md5({column}::text) as {column.name}_hash"

      \@macro()
      def is_known(evaluator):
          return "user_id > 0"
  manual:
    - 'models/m.sql:3: @is_known may name user_id'

- name: a macro in Python that names the table
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select user_id from \@sales()
    macros/m.py: |
      \@macro()
      def sales(evaluator):
          return "raw.orders"
  manual:
    - 'models/m.sql:2: @sales names orders'

- name: STAR would pass the new name on
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select \@STAR(raw.orders, exclude := [coupon]) from raw.orders
  manual:
    - 'models/m.sql:2: @STAR names orders'

- name: UNION of tables
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      \@UNION('all', raw.orders, legacy.orders)
  manual:
    - 'models/m.sql:2: @UNION names orders'

- name: variables of the config give the table
  plain: true
  files:
    config.yaml: |
      variables: {landing: raw, sales: orders}
    models/m.sql: |
      MODEL (name marts.m);
      select user_id from \@{landing}.\@{sales}
    models/old.sql: |
      MODEL (name marts.old);
      \@DEF(landing, 'legacy');
      select user_id from \@landing.orders
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select customer_id as user_id from \@{landing}.\@{sales}

- name: gateways that differ leave a doubt
  plain: true
  files:
    config.yaml: |
      gateways:
        dev: {variables: {landing: legacy}}
        prod: {variables: {landing: raw}}
    models/m.sql: |
      MODEL (name marts.m);
      select user_id from \@{landing}.orders
  manual:
    - 'models/m.sql:2: its table may be wh.raw.orders'

- name: the target picks the gateway
  plain: true
  production: {target: prod}
  files:
    config.yaml: |
      gateways:
        dev: {variables: {landing: legacy}}
        prod: {variables: {landing: raw}}
    models/m.sql: |
      MODEL (name marts.m);
      select user_id from \@{landing}.orders
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select customer_id as user_id from \@{landing}.orders

- name: a variable without a value may be the column
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select order_id, \@{extra_column} from raw.orders
  manual:
    - 'models/m.sql:2: stands for a column'

- name: every blueprint
  plain: true
  strategy: propagate
  files:
    models/m.sql: |
      MODEL (name \@{team}.m, blueprints ((team := a, measure := amount), (team := b, measure := order_id)));
      select user_id, \@{measure} as n from raw.orders
  after:
    models/m.sql: |
      MODEL (name \@{team}.m, blueprints ((team := a, measure := amount), (team := b, measure := order_id)));
      select customer_id as user_id, \@{measure} as n from raw.orders

- name: a blueprint that names the column
  plain: true
  files:
    models/m.sql: |
      MODEL (name \@{team}.m, blueprints ((team := a, measure := amount), (team := b, measure := user_id)));
      select \@{measure} as n from raw.orders
  after:
    models/m.sql: |
      MODEL (name \@{team}.m, blueprints ((team := a, measure := amount), (team := b, measure := user_id)));
      select \@{measure} as n from (select * rename (customer_id as user_id) from raw.orders) as orders

- name: a query in Jinja
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      JINJA_QUERY_BEGIN;
      {# it's Jinja; really #}
      select user_id{% for n in [1, 2] %}, amount * {{ n }} as times_{{ n }}{% endfor %} from raw.orders
      where ordered_at::text > '{{ start_ds }}'{% if var('strict') %} and user_id > 0{% endif %};
      JINJA_END;
  after:
    models/m.sql: |
      MODEL (name marts.m);
      JINJA_QUERY_BEGIN;
      {# it's Jinja; really #}
      select customer_id as user_id{% for n in [1, 2] %}, amount * {{ n }} as times_{{ n }}{% endfor %} from raw.orders
      where ordered_at::text > '{{ start_ds }}'{% if var('strict') %} and customer_id > 0{% endif %};
      JINJA_END;

- name: a macro of Jinja beside the column
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      JINJA_QUERY_BEGIN;
      select user_id, {{ hashed(['status']) }} as id from raw.orders
      JINJA_END;
    macros/h.sql: |
      {% macro hashed(columns) %}md5({{ columns | join(" || ") }}){% endmacro %}
  after:
    models/m.sql: |
      MODEL (name marts.m);
      JINJA_QUERY_BEGIN;
      select customer_id as user_id, {{ hashed(['status']) }} as id from raw.orders
      JINJA_END;

- name: a macro of Jinja that is given the column
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      JINJA_QUERY_BEGIN;
      {% set keys = ['user_id'] %}
      select {{ hashed(keys) }} as id from raw.orders
      JINJA_END;
    macros/h.sql: |
      {% macro hashed(columns) %}md5({{ columns | join(" || ") }}){% endmacro %}
  manual:
    - 'models/m.sql:4: may name user_id'

- name: statements before and after the query
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m, kind FULL);
      create or replace table raw.ids as select user_id from raw.orders;
      select user_id from raw.ids;
      delete from \@this_model where user_id not in (select user_id from raw.orders);
  after:
    models/m.sql: |
      MODEL (name marts.m, kind FULL);
      create or replace table raw.ids as select customer_id as user_id from raw.orders;
      select user_id from raw.ids;
      delete from \@this_model where user_id not in (select customer_id from raw.orders);

- name: a model reads its own last build
  plain: true
  strategy: propagate
  files:
    models/m.sql: |
      MODEL (name marts.m, kind INCREMENTAL_UNMANAGED);
      select user_id from raw.orders where user_id > (select max(user_id) from marts.m)
  after:
    models/m.sql: |
      MODEL (name marts.m, kind INCREMENTAL_UNMANAGED);
      select customer_id as user_id from raw.orders where customer_id > (select max(user_id) from marts.m)

- name: audits that read the table
  plain: true
  files:
    audits/a.sql: |
      AUDIT (name known);
      select * from \@this_model where \@column not in (select user_id from raw.orders);

      AUDIT (name positive, standalone true);
      select * from raw.orders where user_id < 0;
  after:
    audits/a.sql: |
      AUDIT (name known);
      select * from \@this_model where \@column not in (select orders.customer_id from raw.orders);

      AUDIT (name positive, standalone true);
      select * from raw.orders where customer_id < 0;

- name: another dialect than the warehouse has
  plain: true
  dialect: bigquery
  files:
    models/m.sql: |
      MODEL (name marts.m, dialect snowflake);
      select "user_id" from raw.orders
  manual:
    - 'models/m.sql:2: it is written for snowflake'

- name: another dialect, where no quotes make a difference
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m, dialect hive);
      select user_id from raw.orders where status = 'paid'
  after:
    models/m.sql: |
      MODEL (name marts.m, dialect hive);
      select customer_id as user_id from raw.orders where status = 'paid'

- name: a method of Python is no table
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select user_id, \@pairs() as p from raw.orders
    macros/m.py: |
      from sqlmesh import macro

      \@macro()
      def pairs(evaluator):
          return "1" if evaluator else evaluator.orders()
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select customer_id as user_id, \@pairs() as p from raw.orders

- name: a seed reads nothing
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.orders, kind SEED (path '../seeds/orders.csv'), columns (user_id INT))

- name: propagate goes from model to model and to a script
  plain: true
  strategy: propagate
  files:
    models/a.sql: |
      MODEL (name staging.a);
      select order_id, user_id from raw.orders
    models/b.sql: |
      MODEL (name marts.b, kind FULL);
      select * from staging.a
    report.sql: |
      select count(*) as n from marts.b where user_id > 0
  after:
    models/a.sql: |
      MODEL (name staging.a);
      select order_id, customer_id from raw.orders
    report.sql: |
      select count(*) as n from marts.b where customer_id > 0
  outputs: [marts.b, staging.a]

- name: propagate stops at a header, an audit, a test and stored rows
  plain: true
  strategy: propagate
  files:
    models/a.sql: |
      MODEL (name marts.a, grain user_id);
      select user_id from raw.orders
    models/b.sql: |
      MODEL (name marts.b, audits (known));
      select user_id from raw.orders
    models/c.sql: |
      MODEL (name marts.c);
      select user_id from raw.orders
    models/d.sql: |
      MODEL (name marts.d, kind SCD_TYPE_2 (unique_key order_id));
      select order_id, user_id from raw.orders
    audits/known.sql: |
      AUDIT (name known);
      select * from \@this_model where user_id is null
    tests/test_c.yaml: |
      test_c:
        model: marts.c
        inputs:
          raw.orders:
            rows:
              - user_id: 1
        outputs:
          query:
            - user_id: 1
  after:
    models/a.sql: |
      MODEL (name marts.a, grain user_id);
      select customer_id as user_id from raw.orders
    models/b.sql: |
      MODEL (name marts.b, audits (known));
      select customer_id as user_id from raw.orders
    models/c.sql: |
      MODEL (name marts.c);
      select customer_id as user_id from raw.orders
    models/d.sql: |
      MODEL (name marts.d, kind SCD_TYPE_2 (unique_key order_id));
      select order_id, customer_id as user_id from raw.orders
    tests/test_c.yaml: |
      test_c:
        model: marts.c
        inputs:
          raw.orders:
            rows:
              - customer_id: 1
        outputs:
          query:
            - user_id: 1

- name: the default kind keeps rows
  plain: true
  strategy: propagate
  files:
    config.yaml: |
      model_defaults:
        kind: {name: INCREMENTAL_UNMANAGED}
    models/m.sql: |
      MODEL (name marts.m);
      select user_id from raw.orders
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select customer_id as user_id from raw.orders

- name: a name is inferred from the path
  plain: true
  strategy: propagate
  files:
    config.yaml: |
      model_naming: {infer_names: true}
    models/staging/a.sql: |
      MODEL (kind VIEW);
      select user_id from raw.orders
    models/m.sql: |
      MODEL (name marts.m);
      select user_id as buyer from staging.a
  after:
    models/staging/a.sql: |
      MODEL (kind VIEW);
      select customer_id from raw.orders
    models/m.sql: |
      MODEL (name marts.m);
      select customer_id as buyer from staging.a
  outputs: [staging.a]

- name: a CTE that a test compares keeps its columns
  plain: true
  files:
    external_models.yaml: |
      - name: raw.orders
        columns: {user_id: INT}
    models/m.sql: |
      MODEL (name marts.m);
      with o as (select * from raw.orders)
      select user_id from o
    tests/test_m.yaml: |
      test_m:
        model: marts.m
        inputs:
          raw.orders: [{user_id: 1}]
        outputs:
          ctes:
            o: [{user_id: 1}]
  after:
    external_models.yaml: |
      - name: raw.orders
        columns: {customer_id: INT}
    models/m.sql: |
      MODEL (name marts.m);
      with o as (select * rename (customer_id as user_id) from raw.orders)
      select user_id from o
    tests/test_m.yaml: |
      test_m:
        model: marts.m
        inputs:
          raw.orders: [{customer_id: 1}]
        outputs:
          ctes:
            o: [{user_id: 1}]

- name: inputs in SQL, CSV or a file, and audits of an external model
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select 1 as n
    external_models.yaml: |
      - name: raw.orders
        columns: {user_id: INT}
        audits:
          - {name: not_null, columns: "[user_id]"}
    tests/test_m.yaml: |
      a:
        model: marts.m
        inputs:
          raw.orders: {query: select 1 as user_id}
      b:
        model: marts.m
        inputs:
          raw.orders: {format: csv, path: orders.csv}
  after:
    external_models.yaml: |
      - name: raw.orders
        columns: {customer_id: INT}
        audits:
          - {name: not_null, columns: "[user_id]"}
  manual:
    - 'external_models.yaml:4: in an audit'
    - 'tests/test_m.yaml:4: text that Cascade does not edit'
    - 'tests/test_m.yaml:8: the rows in this file'

- name: columns that another table shares through an anchor
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select 1 as n
    external_models.yaml: |
      - name: raw.orders
        columns: &c {user_id: INT}
      - name: legacy.orders
        columns: *c
  manual:
    - 'external_models.yaml:2: something else too'

- name: external models that do not parse
  plain: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select 1 as n
    external_models.yaml: |
      - name: raw.orders
        columns: {user_id: INT
  manual:
    - 'external_models.yaml:3: not valid YAML'

- name: a star is not listed out beyond the external model
  plain: true
  dialect: postgres
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select * from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns: {order_id: INT, user_id: INT}
  after:
    external_models.yaml: |
      - name: raw.orders
        columns: {order_id: INT, customer_id: INT}
  manual:
    - 'models/m.sql:1: its external model lacks amount'

- name: a drop goes from model to model
  plain: true
  drop: [coupon]
  files:
    models/a.sql: |
      MODEL (name staging.a);
      select order_id, coupon from raw.orders
    models/b.sql: |
      MODEL (name marts.b);
      select * from staging.a
    external_models.yaml: |
      - name: raw.orders
        columns:
          order_id: INT
          coupon: TEXT
          status: TEXT
    tests/test_b.yaml: |
      t:
        model: marts.b
        inputs:
          staging.a: [{order_id: 1, coupon: x}]
  after:
    models/a.sql: |
      MODEL (name staging.a);
      select order_id from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns:
          order_id: INT
          status: TEXT
    tests/test_b.yaml: |
      t:
        model: marts.b
        inputs:
          staging.a: [{order_id: 1}]
  outputs: [marts.b, staging.a]

- name: a drop that the header or stored rows have
  plain: true
  drop: [coupon]
  files:
    models/a.sql: |
      MODEL (name marts.a, columns (order_id INT, coupon TEXT));
      select order_id, coupon from raw.orders
    models/b.sql: |
      MODEL (name marts.b, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key order_id));
      select order_id, coupon from raw.orders
  manual:
    - 'models/a.sql:2: `columns` in its header names its column coupon'
    - 'models/b.sql:2: keeps its history'

- name: a wider type
  plain: true
  retype: {amount: bigint}
  files:
    models/m.sql: |
      MODEL (name marts.m, columns (amount INT));
      select amount from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns: {amount: INT}
  after:
    external_models.yaml: |
      - name: raw.orders
        columns: {amount: BIGINT}
  manual:
    - 'models/m.sql:1: its header casts it to INT'
  outputs: [marts.m]

- name: a loader's rename begins
  plain: true
  begins: {user_id: customer_id}
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select user_id from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns:
          user_id: INT
          status: TEXT
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select coalesce(customer_id, user_id) as user_id from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns:
          user_id: INT
          status: TEXT
          customer_id: INT

- name: a loader's rename ends
  plain: true
  ends: {user_id: customer_id}
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select coalesce(customer_id, user_id) as user_id from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns:
          user_id: INT
          customer_id: INT
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select customer_id as user_id from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns:
          customer_id: INT

- name: a derived column
  plain: true
  derive: {coupon: lower(status)}
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select coupon from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns: {coupon: TEXT, status: TEXT}
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select lower(status) as coupon from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns: {status: TEXT}

- name: a swap is noted
  plain: true
  rename: {status: coupon, coupon: status}
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select 1 as n
    external_models.yaml: |
      - name: raw.orders
        columns: {status: TEXT, coupon: INT}
  after:
    external_models.yaml: |
      - name: raw.orders
        columns: {coupon: TEXT, status: INT}
      # Written for orders after it renamed status to coupon, coupon to status.

- name: a new name that needs quotes
  plain: true
  rename: {user_id: 'buyer: id'}
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select user_id from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns:
          user_id: INT
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select "buyer: id" as user_id from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns:
          "buyer: id": INT

- name: a moved table
  plain: true
  move_to: wh.landing.purchases
  files:
    models/m.sql: |
      MODEL (name marts.m, depends_on (raw.orders));
      select orders.user_id from raw.orders
    external_models.yaml: |
      - name: '"wh"."raw"."orders"'
        columns: {user_id: INT}
    tests/test_m.yaml: |
      t:
        model: marts.m
        inputs:
          raw.orders: [{user_id: 1}]
        outputs:
          query: [{user_id: 1}]
  after:
    models/m.sql: |
      MODEL (name marts.m, depends_on (landing.purchases));
      select orders.user_id from landing.purchases as orders
    external_models.yaml: |
      - name: '"wh"."landing"."purchases"'
        columns: {user_id: INT}
    tests/test_m.yaml: |
      t:
        model: marts.m
        inputs:
          landing.purchases: [{user_id: 1}]
        outputs:
          query: [{user_id: 1}]

- name: a moved table with a renamed column
  plain: true
  move_to: wh.raw.purchases
  rename: {user_id: customer_id}
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select user_id from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns: {user_id: INT}
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select customer_id as user_id from raw.purchases
    external_models.yaml: |
      - name: raw.purchases
        columns: {customer_id: INT}

- name: a model that still builds the moved table
  plain: true
  move_to: wh.raw.purchases
  files:
    models/o.sql: |
      MODEL (name wh.raw.orders);
      select 1 as user_id
    models/m.sql: |
      MODEL (name marts.m);
      select user_id from wh.raw.orders
  after:
    models/m.sql: |
      MODEL (name marts.m);
      select user_id from wh.raw.purchases
  manual:
    - 'models/o.sql:1: still builds the old table'

- name: a dropped table
  plain: true
  drop_table: true
  files:
    models/m.sql: |
      MODEL (name marts.m);
      select 1 as n from raw.orders
    external_models.yaml: |
      - name: raw.orders
        columns: {user_id: INT}
  manual:
    - 'models/m.sql:2: which is dropped'

- name: an audit is given the column by a model, or by its defaults
  plain: true
  files:
    config.yaml: "model_defaults: {dialect: duckdb}\n"
    models/m.sql: |
      MODEL (name marts.m, audits (has_order(own := id, other := user_id), is_buyer, is_order(own := user_id)));
      select 10 as id, 1 as user_id
    audits/given.sql: |
      AUDIT (name has_order);
      select * from \@this_model where \@own not in (select \@other from wh.raw.orders)
    audits/default.sql: |
      AUDIT (name is_buyer, defaults (other = user_id));
      select * from \@this_model where id not in (select \@other from wh.raw.orders)
    audits/own.sql: |
      AUDIT (name is_order);
      select * from \@this_model where \@own not in (select order_id from wh.raw.orders)
  after:
    audits/given.sql: |
      AUDIT (name has_order);
      select * from \@this_model where \@own not in (select \@other from (select * rename (customer_id as user_id) from wh.raw.orders) as orders)
    audits/default.sql: |
      AUDIT (name is_buyer, defaults (other = user_id));
      select * from \@this_model where id not in (select \@other from (select * rename (customer_id as user_id) from wh.raw.orders) as orders)

- name: a derived column's expression is not written into another dialect
  plain: true
  derive: {user_id: amount / 2}
  files:
    models/m.sql: |
      MODEL (name marts.m, dialect postgres);
      select user_id from wh.raw.orders
  manual: ["models/m.sql:2: it is written for postgres"]

- name: the descriptions of an external model follow
  plain: true
  files:
    config.yaml: "model_defaults: {dialect: duckdb}\n"
    models/m.sql: |
      MODEL (name marts.m);
      select order_id from wh.raw.orders
    external_models.yaml: |
      - name: wh.raw.orders
        columns: {order_id: INT, user_id: INT}
        column_descriptions: {user_id: The buyer}
  after:
    external_models.yaml: |
      - name: wh.raw.orders
        columns: {order_id: INT, customer_id: INT}
        column_descriptions: {customer_id: The buyer}

- name: models in Python are repaired or reported
  plain: true
  files:
    models/by_name.py: |
      \@model("marts.a", columns={"user_id": "int"})
      def execute(context, **kwargs):
          return context.fetchdf("select user_id from wh.raw.orders")
    models/built.py: |
      \@model("marts.b", is_sql=True)
      def entrypoint(evaluator):
          return exp.select("user_id").from_("wh.raw.orders")
  edits:
    models/by_name.py: [[select user_id, select customer_id as user_id]]
  searched: ["models/built.py:3"]

- name: a model in Python resolves its table
  plain: true
  files:
    models/p.py: |
      from sqlmesh import model

      \@model("marts.p", kind="FULL", columns={"user_id": "int"})
      def execute(context, **kwargs):
          table = context.resolve_table("raw.orders")
          return context.fetchdf(f"select user_id from {table}")
    config.yaml: |
      model_defaults:
        dialect: duckdb
    models/one.sql: |
      MODEL (name marts.one);
      select 1 as n
    external_models.yaml: |
      - name: wh.raw.orders
        columns: {user_id: INT}
  edits:
    external_models.yaml: [[user_id, customer_id]]
    models/p.py: [[select user_id, select customer_id as user_id]]
