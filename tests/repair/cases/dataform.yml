# Dataform's .sqlx files.

- name: the config keeps its names, and both builds follow
  plain: true
  dialect: bigquery
  strategy: propagate
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "incremental", uniqueKey: ["user_id"], columns: {user_id: "From orders {sic}"} }
      -- The buyer's ${user_id}
      select order_id, user_id from ${ref("orders")}
      ${when(incremental(), `where user_id > (select max(user_id) from ${self()})`)}
  after:
    definitions/m.sqlx: |
      config { type: "incremental", uniqueKey: ["user_id"], columns: {user_id: "From orders {sic}"} }
      -- The buyer's ${user_id}
      select order_id, customer_id as user_id from ${ref("orders")}
      ${when(incremental(), `where customer_id > (select max(user_id) from ${self()})`)}

- name: a fix by hand needs nothing
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      select customer_id as user_id from ${ref("orders")}

- name: every way to write a ref
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/old.sqlx: |
      config { type: "declaration", schema: "legacy", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("raw", "orders")}
      union all select user_id from ${ ref({schema: 'raw', name: 'orders'}) }
      union all select user_id from ${resolve(["raw", "orders"])}
      union all select user_id from `wh.raw.orders`
      union all select user_id from ${ref("legacy", "orders")}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select customer_id as user_id from ${ref("raw", "orders")}
      union all select customer_id from ${ ref({schema: 'raw', name: 'orders'}) }
      union all select customer_id from ${resolve(["raw", "orders"])}
      union all select customer_id from `wh.raw.orders`
      union all select user_id from ${ref("legacy", "orders")}

- name: a model of the same name is not the table
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "table" }
      select user_id from wh.raw.orders
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders")}
  after:
    definitions/orders.sqlx: |
      config { type: "table" }
      select customer_id as user_id from wh.raw.orders

- name: a conditional expression
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      select order_id from ${ref("orders")} where ${incremental() ? "user_id > 10" : 'user_id > 0'} and amount > ${dataform.projectConfig.vars.days}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select order_id from ${ref("orders")} where ${incremental() ? "customer_id > 10" : 'customer_id > 0'} and amount > ${dataform.projectConfig.vars.days}

- name: a constant in a js block
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      js {
        // user_id of orders
        const key = "user_id"
        const source = ref("orders");
      }
      select ${key} as buyer from ${source} where ${key} > 0
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      js {
        // user_id of orders
        const key = "customer_id"
        const source = ref("orders");
      }
      select ${key} as buyer from ${source} where ${key} > 0

- name: a constant that is a column and its name
  plain: true
  dialect: duckdb
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      js { const key = "user_id"; }
      select max(${key}) as last_${key} from ${ref("orders")}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      js { const key = "user_id"; }
      select max(${key}) as last_${key} from (select * rename (customer_id as user_id) from ${ref("orders")}) as orders

- name: a list that is mapped and joined
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      js { const keys = ["order_id", "user_id"]; }
      select order_id from ${ref("orders")} where ${keys.map(key => `${key} is not null`).join(" and ")}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      js { const keys = ["order_id", "customer_id"]; }
      select order_id from ${ref("orders")} where ${keys.map(key => `${key} is not null`).join(" and ")}

- name: a list that is altered
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      js {
        const keys = ["order_id"];
        keys.push("user_id");
      }
      select ${keys.join()} from ${ref("orders")}
  manual:
    - 'definitions/m.sqlx:6: may name user_id'

- name: a condition that looks at the name
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      js { const key = "user_id"; }
      select ${key} + ${key === "user_id" ? 1 : 2} as n from ${ref("orders")}
  manual:
    - 'definitions/m.sqlx:3: may name user_id'

- name: an argument of an included function
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    includes/utils.js: |
      const KEY = "user_id";
      function hashed(column) {
        return `md5(cast(${column} as string))`;
      }
      const clean = (text) => text.replace(/'/g, "");
      module.exports = { KEY, hashed, clean };
    definitions/m.sqlx: |
      config { type: "table" }
      select ${utils.hashed("user_id")} as id from ${ref("orders")}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select ${utils.hashed("customer_id")} as id from ${ref("orders")}

- name: an included constant is not edited
  plain: true
  dialect: duckdb
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    includes/utils.js: |
      const KEY = "user_id";
      function hashed(column) {
        return `md5(cast(${column} as string))`;
      }
      const clean = (text) => text.replace(/'/g, "");
      module.exports = { KEY, hashed, clean };
    definitions/m.sqlx: |
      config { type: "table" }
      select ${utils.KEY} from ${ref("orders")}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select ${utils.KEY} from (select * rename (customer_id as user_id) from ${ref("orders")}) as orders

- name: code that is not run, beside the column
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    includes/utils.js: |
      const KEY = "user_id";
      function hashed(column) {
        return `md5(cast(${column} as string))`;
      }
      const clean = (text) => text.replace(/'/g, "");
      module.exports = { KEY, hashed, clean };
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id, ${utils.clean("status")} as s from ${ref("orders")}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select customer_id as user_id, ${utils.clean("status")} as s from ${ref("orders")}

- name: code that is not run, and is given the column
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    includes/utils.js: |
      const KEY = "user_id";
      function hashed(column) {
        return `md5(cast(${column} as string))`;
      }
      const clean = (text) => text.replace(/'/g, "");
      module.exports = { KEY, hashed, clean };
    definitions/m.sqlx: |
      config { type: "table" }
      select ${utils.clean("user_id")} as s from ${ref("orders")}
  manual:
    - 'definitions/m.sqlx:2: may name user_id'

- name: a package that may give any column
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      js { const lib = require("lib"); }
      select ${lib.columns()} from ${ref("orders")}
  manual:
    - 'definitions/m.sqlx:3: stands for a column'

- name: an included function gives the table
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    includes/tables.js: |
      module.exports = { sales: "wh.raw.orders" };
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${tables.sales}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select customer_id as user_id from ${tables.sales}

- name: operations before, after and on their own
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      pre_operations {
        declare newest default (select max(user_id) from ${ref("orders")})
      }
      select order_id from ${ref("orders")} where user_id = newest
      post_operations {
        grant `roles/viewer` on table ${self()} to "group:a"
        ---
        delete from ${self()} where order_id in (select user_id from ${ref("orders")})
      }
    definitions/op.sqlx: |
      delete from ${ref("orders")} where user_id is null
      ---
      update ${ref("orders")} set user_id = 1 where true
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      pre_operations {
        declare newest default (select max(customer_id) from ${ref("orders")})
      }
      select order_id from ${ref("orders")} where customer_id = newest
      post_operations {
        grant `roles/viewer` on table ${self()} to "group:a"
        ---
        delete from ${self()} where order_id in (select customer_id from ${ref("orders")})
      }
    definitions/op.sqlx: |
      delete from ${ref("orders")} where customer_id is null
      ---
      update ${ref("orders")} set customer_id = 1 where true

- name: an assertion
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "assertion" }
      select * from ${ref("orders")} where user_id is null
  after:
    definitions/m.sqlx: |
      config { type: "assertion" }
      select * from ${ref("orders")} where customer_id is null

- name: a quoted name in a template
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      select order_id from ${ref("orders")} ${when(incremental(), `where \`user_id\` > 0`)}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select order_id from ${ref("orders")} ${when(incremental(), `where \`customer_id\` > 0`)}

- name: a new name that needs quotes
  plain: true
  dialect: bigquery
  rename: {user_id: buyer id}
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders")} ${when(incremental(), `where user_id > 0`)}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select `buyer id` as user_id from ${ref("orders")} ${when(incremental(), `where \`buyer id\` > 0`)}

- name: a declaration in JavaScript
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "view", name: "other" }
      select 1 as n
    definitions/sources.js: |
      ["users", "orders"].forEach((name) => declare({ schema: "raw", name }));
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders")}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select customer_id as user_id from ${ref("orders")}

- name: a ref that nothing defines
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "view", name: "other" }
      select 1 as n
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders")}
  manual:
    - 'definitions/m.sqlx:2: its table may be wh.raw.orders'

- name: a var gives the schema
  plain: true
  dialect: bigquery
  production:
    vars: {landing: raw}
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      vars: {landing: raw_dev}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: dataform.projectConfig.vars.landing }
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders")}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select customer_id as user_id from ${ref("orders")}

- name: shards
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders_*" }
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders_*")} where _table_suffix > "2026"
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select customer_id as user_id from ${ref("orders_*")} where _table_suffix > "2026"

- name: propagate goes from model to model and to a script
  plain: true
  dialect: bigquery
  strategy: propagate
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/a.sqlx: |
      config { type: "view", schema: "staging" }
      select order_id, user_id from ${ref("orders")}
    definitions/m.sqlx: |
      config { type: "table" }
      select * from ${ref("a")}
    report.sql: |
      select max(user_id) as n from wh.marts.m
  after:
    definitions/a.sqlx: |
      config { type: "view", schema: "staging" }
      select order_id, customer_id from ${ref("orders")}
    report.sql: |
      select max(customer_id) as n from wh.marts.m
  outputs: [wh.marts.m, wh.staging.a]

- name: a prefix and a suffix
  plain: true
  dialect: bigquery
  strategy: propagate
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      namePrefix: eu
      datasetSuffix: live
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/a.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders")}
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id as buyer from ${ref("a")}
  after:
    definitions/a.sqlx: |
      config { type: "table" }
      select customer_id from ${ref("orders")}
    definitions/m.sqlx: |
      config { type: "table" }
      select customer_id as buyer from ${ref("a")}
  outputs: [wh.marts_live.eu_a]

- name: propagate stops at the config
  plain: true
  dialect: bigquery
  strategy: propagate
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table", bigquery: {clusterBy: ["user_id"]} }
      select user_id from ${ref("orders")}
  after:
    definitions/m.sqlx: |
      config { type: "table", bigquery: {clusterBy: ["user_id"]} }
      select customer_id as user_id from ${ref("orders")}

- name: a drop goes from model to model
  plain: true
  dialect: bigquery
  drop: [coupon]
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/a.sqlx: |
      config { type: "table" }
      select order_id, coupon from ${ref("orders")}
    definitions/m.sqlx: |
      config { type: "table" }
      select * from ${ref("a")}
  after:
    definitions/a.sqlx: |
      config { type: "table" }
      select order_id from ${ref("orders")}
  outputs: [wh.marts.a, wh.marts.m]

- name: a drop that an incremental table stores
  plain: true
  dialect: bigquery
  drop: [coupon]
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "incremental" }
      select order_id, coupon from ${ref("orders")}
  manual:
    - 'definitions/m.sqlx:2: keeps its history'

- name: a derived column
  plain: true
  dialect: bigquery
  derive: {coupon: lower(status)}
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      select coupon from ${ref("orders")}
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select lower(status) as coupon from ${ref("orders")}

- name: a test's input
  plain: true
  dialect: bigquery
  strategy: propagate
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders")}
    definitions/t.sqlx: |
      config { type: "test", dataset: "m" }
      input "orders" {
        select 1 as user_id
      }
      select 1 as user_id
  after:
    definitions/m.sqlx: |
      config { type: "table" }
      select customer_id as user_id from ${ref("orders")}
  manual:
    - 'definitions/t.sqlx:2: this test''s input'

- name: a brace that is never closed
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders")} where ${when(incremental(), `1`)
  manual:
    - 'definitions/m.sqlx:2: never closed'

- name: a renamed table
  plain: true
  dialect: bigquery
  move_to: wh.raw.purchases
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table", tags: ["orders"], dependencies: ["orders"] }
      select orders.user_id from ${ref("orders")}
  after:
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "purchases" }
    definitions/m.sqlx: |
      config { type: "table", tags: ["orders"], dependencies: ["purchases"] }
      select orders.user_id from ${ref("purchases")} as orders

- name: a moved table with a renamed column
  plain: true
  dialect: bigquery
  move_to: wh.landing.purchases
  rename: {user_id: customer_id}
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config {
        type: "declaration",
        schema: "raw"
      }
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("raw", "orders")}
  after:
    definitions/orders.sqlx: |
      config {
        type: "declaration",
        schema: "landing",
        name: "purchases"
      }
    definitions/m.sqlx: |
      config { type: "table" }
      select customer_id as user_id from ${ref("landing", "purchases")}

- name: another schema needs only the declaration
  plain: true
  dialect: bigquery
  move_to: wh.landing.orders
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw" }
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders")}
  after:
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "landing" }

- name: a move that JavaScript would not follow
  plain: true
  dialect: bigquery
  move_to: wh.raw.purchases
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
      vars: {days: "7"}
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("orders")}
    definitions/more.js: |
      publish("more").query(ctx => `select 1 from ${ctx.ref("orders")}`);
  manual:
    - 'definitions/orders.sqlx:1: definitions/more.js may name it'

- name: a constant that the config uses is not edited
  plain: true
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table", bigquery: {clusterBy: [KEY]} }
      js { const KEY = "user_id"; }
      select ${KEY} + 0 as user_id from ${ref("orders")}
  edits:
    definitions/m.sqlx:
    - ['${ref("orders")}', '(select * rename (customer_id as user_id) from ${ref("orders")}) as orders']

- name: propagate stops at a constant of the config
  plain: true
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "table", columns: DOCS }
      js { const DOCS = {user_id: "The buyer"}; }
      select user_id from ${ref("orders")}
  strategy: propagate
  edits:
    definitions/m.sqlx:
    - [select user_id, select customer_id as user_id]

- name: incremental_where names its own columns
  plain: true
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "incremental" }
      select user_id from ${ref("orders")}
      incremental_where { user_id > 10 }
  edits:
    definitions/m.sqlx:
    - [select user_id, select customer_id as user_id]

- name: a view that was once a declaration
  plain: true
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/m.sqlx: |
      config {
        //type: "declaration",
        type: "view", description: "It had type: 'declaration'"
      }
      select user_id from ${ref("orders")}
  edits:
    definitions/m.sqlx:
    - [select user_id, select customer_id as user_id]

- name: a declaration with project and dataset
  plain: true
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", project: "wh", dataset: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "view" }
      select user_id from ${ref("orders")}
  edits:
    definitions/m.sqlx:
    - [select user_id, select customer_id as user_id]

- name: a declaration whose dataset is not the default
  plain: true
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: raw
    definitions/orders.sqlx: |
      config { type: "declaration", dataset: "legacy", name: "orders" }
    definitions/m.sqlx: |
      config { type: "view" }
      select user_id from ${ref("orders")}

- name: a move edits the dataset
  plain: true
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", project: "wh", dataset: "raw", name: "orders" }
    definitions/m.sqlx: |
      config { type: "view" }
      select user_id from ${ref("orders")}
  move_to: wh.landing.orders
  edits:
    definitions/orders.sqlx:
    - [raw, landing]

- name: a parameter hides a constant of its file
  plain: true
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/sources.js: |
      const schema = "raw";
      function source(schema, name) { declare({schema, name}); }
      source("legacy", "orders");
    definitions/m.sqlx: |
      config { type: "view" }
      select user_id from ${ref("orders")}
  manual: ['definitions/m.sqlx:2: its table may be wh.raw.orders']

- name: an action in JavaScript selects all
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/copy.js: |
      publish("copy").query(ctx => `select * from ${ctx.ref("orders")}`);
    definitions/m.sqlx: |
      config { type: "table" }
      select user_id from ${ref("copy")}
  manual: ['definitions/copy.js:1: by `*`']

- name: a loop in JavaScript selects all
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/stg.js: |
      const tables = ["users", "orders"];
      tables.forEach(t => {
        publish(`stg_${t}`, {type: "view"}).query(ctx => `SELECT t.* FROM ${ctx.ref(t)} t`);
      });
  manual: ['definitions/stg.js:2: by `*`']

- name: an included function selects all
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    includes/lib.js: |
      function latest(table) { return `select * from ${table} qualify row_number() over (partition by order_id) = 1`; }
      module.exports = { latest };
    definitions/m.sqlx: |
      config { type: "table" }
      ${lib.latest(ref("orders"))}
    definitions/n.js: |
      publish("n").query(ctx => lib.latest(ctx.ref("orders")));
  manual: ['definitions/m.sqlx:2: would be called customer_id', 'definitions/n.js:1: by `*`']

- name: an action in JavaScript has the column from an include
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    includes/cols.js: |
      module.exports = { KEY: "user_id" };
    definitions/n.js: |
      publish("n").query(ctx => `select ${cols.KEY} from ${ctx.ref("orders")}`);
  manual: ['definitions/n.js:1: may read user_id']

- name: an action in JavaScript has the table from an include
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    includes/tables.js: |
      module.exports = { SALES: "orders" };
    definitions/n.js: |
      publish("n").query(ctx => `select user_id from ${ctx.ref(tables.SALES)}`);
  manual: ['definitions/n.js:1: may read user_id']

- name: a move that actions.yaml would not follow
  plain: true
  move_to: wh.raw.purchases
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/actions.yaml: |
      actions:
        - table:
            filename: a.sql
            dependencyTargets: [{name: orders, dataset: raw}]
    definitions/a.sql: |
      select user_id from raw.orders
  edits:
    definitions/a.sql:
      - [select user_id from raw.orders, select user_id from raw.purchases]
  manual: ['definitions/orders.sqlx:1: actions.yaml may name it']

- name: stars in JavaScript that do not take the column
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/legacy.js: |
      declare({schema: "legacy", name: "orders"});
      publish("a").query(ctx => `select * from ${ctx.ref("legacy", "orders")}`);
    definitions/counts.js: |
      publish("b").query(ctx => `with n as (select status, count(*) c, 2 * amount a from ${ctx.ref("raw", "orders")}) select * from n`);
      publish("c").query(ctx => `select * from ${ctx.ref("users")}`);
    definitions/fixed.js: |
      publish("d").query(ctx => `select * except (customer_id), customer_id as user_id from ${ctx.ref("raw", "orders")}`);

- name: a list of declarations beside a star over another table
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      select 1 as n
    definitions/all.js: |
      ["orders", "users"].forEach(name => declare({schema: "raw", name}));
      publish("people").query(ctx => `select * from ${ctx.ref("users")}`);
    definitions/direct.js: |
      // Not user_id.
      publish("copy").query("select * from `wh.raw.orders`");
  manual: ['definitions/direct.js:2: by `*`']

- name: a star in JavaScript after a drop
  plain: true
  drop: [coupon]
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    definitions/copy.js: |
      publish("copy").query(ctx => `select * from ${ctx.ref("orders")}`);
  manual: ['definitions/copy.js:1: by `*`']

- name: an action in JavaScript takes only what it names from the includes
  plain: true
  dialect: bigquery
  files:
    workflow_settings.yaml: |
      defaultProject: wh
      defaultDataset: marts
    definitions/orders.sqlx: |
      config { type: "declaration", schema: "raw", name: "orders" }
    includes/constants.js: |
      const known = "user_id is not null";
      const day = "2026-01-01";
      const copy = (table) => `select * from ${table}`;
      module.exports = { known, day, copy };
    definitions/n.js: |
      publish("n", {tags: ["known"]}).query(ctx => `
        with a as (select status as copy from ${ctx.ref("orders")} where ordered_at > '${constants.day}')
        select * from a join ${ctx.ref("users")} on true`);
    definitions/orders_log.js: |
      publish("log", {tags: ["orders"]}).query(ctx => constants.copy(ctx.ref("users")));

- name: a project that has only JavaScript
  plain: true
  dialect: bigquery
  files:
    dataform.json: '{"defaultDatabase": "wh", "defaultSchema": "marts"}'
    definitions/all.js: |
      declare({schema: "raw", name: "orders"});
      publish("copy").query(ctx => `select * from ${ctx.ref("orders")}`);
  manual: ['definitions/all.js:2: by `*`']
