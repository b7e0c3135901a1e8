# Sources of Feast that name a table. `job` is short for job.py.

- name: a join key, with the entity and the view in other modules
  files:
    entities.py: user = Entity(name="user", join_keys=["user_id"], value_type=ValueType.INT64)
    views.py: |
      from entities import *
      from job import orders
      FeatureView(name="orders", entities=[user], schema=[Field(name="amount", dtype=Int64)], source=orders)
  job: |
    from feast import BigQuerySource
    orders = BigQuerySource(
        name="orders",
        table="wh.raw.orders",
        timestamp_field="ordered_at",  # in UTC
    )
  edits: {job.py: [['"ordered_at",', "\"ordered_at\",\n    field_mapping={\"customer_id\": \"user_id\"},"]]}
- name: a join key whose type Feast infers
  job: |
    from feast import *
    user = Entity(name="user", join_keys=["user_id"])
    FeatureView(name="v", entities=[user], schema=[Field(name="amount")], source=SparkSource(table="raw.orders"))
  manual: ["job.py:3: list it in the schema"]
- name: a feature behind a push source, in Snowflake's letter case
  dialect: snowflake
  job: |
    from feast import *
    pushed = PushSource(name="p", batch_source=SnowflakeSource(database="WH", schema="RAW", table="ORDERS"))
    FeatureView(name="v", schema=[Field(name="USER_ID")], source=pushed)
  edits: {job.py: [['"ORDERS"', '"ORDERS", field_mapping={"CUSTOMER_ID": "USER_ID"}']]}
- name: the timestamp and the partition, beside a mapping that is there
  rename: {ordered_at: placed_at}
  job: |
    from feast import *
    s = SparkSource(table="raw.orders", timestamp_field="ordered_at", date_partition_column="ordered_at", field_mapping={"a": "b"})
  edits: {job.py: [['column="ordered_at"', 'column="placed_at"'], ['"b"', '"b", "placed_at": "ordered_at"']]}
- name: a column that is mapped already
  job: |
    from feast import *
    s = SparkSource(table="raw.orders", field_mapping={"user_id": "buyer"})
    FeatureView(name="v", schema=[Field(name="buyer")], source=s)
  edits: {job.py: [[user_id, customer_id]]}
- name: a view with no schema takes every column
  job: |
    from feast import *
    FeatureView(name="v", source=SparkSource(table="raw.orders"))
  edits: {job.py: [['orders"', 'orders", field_mapping={"customer_id": "user_id"}']]}
- name: the column is only another source's
  job: |
    from feast import *
    orders = SparkSource(name="orders", table="raw.orders")
    FeatureView(name="orders", schema=[Field(name="amount")], source=orders)
    FeatureView(name="users", schema=[Field(name="user_id")], source=SparkSource(table="raw.users"))
- name: fixed by hand in the view
  job: |
    from feast import *
    FeatureView(name="v", schema=[Field(name="customer_id")], source=SparkSource(table="raw.orders"))
- name: a mapping that is not written out
  job: |
    from feast import *
    SparkSource(table="raw.orders", field_mapping=names())
  manual: ["job.py:2: cannot read this source's"]
- name: a dropped feature
  drop: [coupon, status]
  job: |
    from feast import *
    FeatureView(name="v", schema=[Field(name="coupon")], source=SparkSource(table="raw.orders"))
  manual: ["job.py:2: coupon is dropped"]
- name: a loader's rename
  begins: {user_id: customer_id}
  job: |
    from feast import *
    FeatureView(name="v", schema=[Field(name="user_id")], source=SparkSource(table="raw.orders"))
  manual: ["job.py:2: a `query` in place of its `table`"]
- name: a move
  move_to: wh.sales.purchases
  plain: true
  job: |
    from feast import *
    RedshiftSource(name="orders", database="wh", schema="raw", table="orders")
  edits: {job.py: [['"raw", table="orders"', '"sales", table="purchases"']]}
- name: a query is SQL like any other
  job: |
    from feast import *
    FeatureView(name="v", schema=[Field(name="user_id")], source=SparkSource(query="select user_id from raw.orders"))
  edits: {job.py: [[select user_id, select customer_id as user_id]]}
- name: a partition's name in a constant
  rename: {ordered_at: placed_at}
  job: |
    from feast import *
    TIME = "ordered_at"
    SparkSource(table="raw.orders", timestamp_field=TIME, date_partition_column=TIME)
  manual: ["job.py:3: is not written out"]
- name: a schema that is added to
  job: |
    from feast import *
    fields = [Field(name="amount")]
    fields.append(Field(name="user_id"))
    FeatureView(name="v", schema=fields, source=SparkSource(table="raw.orders"))
  edits: {job.py: [['orders"', 'orders", field_mapping={"customer_id": "user_id"}']]}
- name: a parameter is not the global of its name
  job: |
    from feast import *
    users = SparkSource(table="raw.users")
    orders = SparkSource(table="raw.orders")
    FeatureView(name="v", schema=[Field(name="amount")], source=orders)
    def view(users):
        return FeatureView(name="w", schema=[Field(name="user_id")], source=users)
  edits: {job.py: [['orders"', 'orders", field_mapping={"customer_id": "user_id"}']]}
- name: a source that is named by its module
  drop: [coupon]
  files: {views.py: "import job\nFeatureView(name='v', schema=[Field(name='amount')], source=job.orders)"}
  job: |
    from feast import *
    orders = SparkSource(table="raw.orders")
- name: the old name is one that the mapping gives to another column
  job: |
    from feast import *
    s = SparkSource(table="raw.orders", field_mapping={"order_id": "user_id"})
    FeatureView(name="v", schema=[Field(name="user_id")], source=s)
- name: Redshift's dotted table
  plain: true
  move_to: wh.sales.purchases
  job: |
    from feast import *
    RedshiftSource(name="a", database="wh", table="raw.orders")
    RedshiftSource(name="b", table="wh.raw.orders")
  edits:
    job.py: [["\"raw.orders", "\"sales.purchases"], ["wh.raw.orders", "wh.sales.purchases"]]
- name: a move on Snowflake
  plain: true
  move_to: wh.landing.purchases
  dialect: snowflake
  job: |
    from feast import SnowflakeSource
    s = SnowflakeSource(database="WH", schema="RAW", table="ORDERS", timestamp_field="ORDERED_AT")
  edits:
    job.py: [["\"RAW\", table=\"ORDERS", "\"LANDING\", table=\"PURCHASES"]]
