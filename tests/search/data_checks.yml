# Contracts and checks after user_id of wh.raw.orders is renamed. `line` is that of the first file's leftover, if any.

- name: ODCS, where another table has the column too
  kind: an ODCS data contract
  line: 10
  files:
    models/shop.odcs.yaml: |
      apiVersion: v3.0.2
      kind: DataContract
      schema:
        - name: users
          properties: [{name: user_id}]
        - name: Sales
          physicalName: orders
          description: One row for each user_id
          properties:
            - name: user_id
- name: ODCS, with the new column as the physical name
  files:
    shop.yaml: |
      kind: DataContract
      schema:
        - name: orders
          properties: [{name: user_id, physicalName: customer_id}]
- name: ODCS, for another table only
  files:
    shop.yaml: |
      kind: DataContract
      schema:
        - {name: orders, properties: [{name: order_id}]}
        - {name: users, properties: [{name: user_id}]}
- name: ODCS, in the query of another table's rule
  kind: an ODCS data contract
  line: 7
  files:
    shop.yaml: |
      kind: DataContract
      schema:
        - name: users
          quality:
            - query: |
                select count(*) from raw.orders
                where user_id is null
- name: ODCS in JSON
  kind: an ODCS data contract
  line: 2
  files:
    shop.json: |
      {"kind": "DataContract", "schema": [{"name": "orders",
        "properties": [{"name": "user_id"}]}]}
- name: ODCS that does not parse
  kind: an ODCS data contract
  line: 3
  files:
    shop.yaml: |
      kind: DataContract
      schema: [{name: orders,
        properties: [{name: user_id
- name: the older Data Contract Specification, which has `models` as dbt does
  kind: a data contract
  line: 5
  files:
    models/datacontract.yaml: |
      dataContractSpecification: 1.1.0
      models:
        orders:
          fields:
            user_id: {type: integer}
- name: a Soda contract
  kind: a Soda contract
  line: 4
  files:
    models/orders.yml: |
      dataset: warehouse/wh/raw/orders
      columns:
        - name: order_id
        - name: user_id
          checks: [{missing: }]
- name: a Soda contract of a namesake
  files:
    orders.yml: |
      dataset: warehouse/wh/legacy/orders
      columns: [{name: user_id}]
- name: Soda checks
  kind: a file of Soda checks
  line: 5
  files:
    models/checks.yml: |
      checks for users:
        - missing_count(user_id) = 0
      checks for orders [daily]:
        - row_count > 0
        - duplicate_count(user_id) = 0:
            name: One each
- name: Soda checks for each dataset
  kind: a file of Soda checks
  line: 4
  files:
    checks.yml: |
      for each dataset T:
        datasets: [users, orders]
        checks:
          - missing_count(user_id) = 0
- name: a reference check of Soda that points at the table
  kind: a file of Soda checks
  line: 2
  files:
    checks.yml: |
      checks for users:
        - values in (id) must exist in orders (user_id)
- name: a suite that is called after the table
  kind: a Great Expectations suite
  line: 3
  files:
    gx/expectations/raw_orders_suite.json: &suite |
      {"expectations": [
        {"type": "expect_column_values_to_not_be_null",
         "kwargs": {"column": "user_id"}}]}
- name: a suite that a checkpoint runs on the table
  kind: a Great Expectations suite
  line: 3
  files:
    gx/expectations/nightly.json: *suite
    gx/checkpoints/main.yml: |
      validations:
        - batch_request: {data_asset_name: raw.orders}
          expectation_suite_name: nightly
- name: a suite of another table
  files:
    gx/expectations/users.json: *suite
- name: Great Expectations, with a query in Python
  kind: a quality check in Python
  line: 2
  files:
    checks.py: |
      import great_expectations as gx
      rule = gx.expectations.UnexpectedRowsExpectation(unexpected_rows_query="select 1 from wh.raw.orders where user_id < 0")
- name: Soda, with a query in Python
  kind: a quality check in Python
  line: 1
  files:
    checks.py: |
      QUERY = "select 1 from wh.raw.orders where user_id < 0"
      scan.add_sodacl_yaml_str(f"checks:\n  - failed rows:\n      fail query: {QUERY}")
