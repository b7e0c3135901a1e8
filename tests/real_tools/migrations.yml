files:
  shop/__init__.py: ""
  shop/apps.py: |
    from django.apps import AppConfig
    class Shop(AppConfig):
        name = "shop"
        label = "store"
  shop/migrations/__init__.py: ""
  crm/__init__.py: ""
  crm/migrations/__init__.py: ""
  db/migration_tools.py: |
    from alembic import op
    def drop_columns(table, *names, **options):
        with op.batch_alter_table(table, **options) as batch:
            for name in names:
                batch.drop_column(name)

# The body of each `upgrade`.
alembic:
  - |
    op.execute(sa.schema.CreateSchema("sales"))
    for schema in (None, "sales"):
        letters = [sa.Column(name, sa.String(20)) for name in ("a", "b", "c", "d", "e", "f", "g", "h", "Mixed Case")]
        op.create_table(TABLE, sa.Column("id", sa.Integer, primary_key=True), *letters, schema=schema)
    op.create_table("old", sa.Column("id", sa.Integer))
  - op.alter_column(TABLE, "a", new_column_name="a2", schema="sales", existing_type=sa.String(20))
  - op.alter_column(table_name="orders", column_name="Mixed Case", new_column_name='100% "odd"')
  - |
    with op.batch_alter_table("orders", schema=None) as batch_op:
        batch_op.alter_column("a", new_column_name="z", type_=sa.Text(), nullable=False)
        batch_op.add_column(sa.Column("meta", postgresql.JSONB(astext_type=sa.Text()), comment="drop"))
        batch_op.create_index(batch_op.f("ix_b"), ["b"])
        batch_op.drop_column("c")
  - op.alter_column("orders", "b", type_=sa.Numeric(9, 2), postgresql_using="b::numeric(9,2)")
  - |
    op.alter_column("orders", "d", type_=sa.VARCHAR(length=20), server_default="x")
    op.alter_column("orders", "id", type_=sa.BigInteger)
  - op.execute(sa.text("alter table %s rename d to %s" % (TABLE, "d2")))
  - |
    connection = op.get_bind()
    if connection.dialect.name == "sqlite":
        op.drop_table("orders")
    else:
        connection.execute(sa.text(f"alter table {TABLE} drop " + "{name}".format(name="e")))
  - |
    for old, new in {"f": "t", "g": "f", "t": "g"}.items():
        op.alter_column(TABLE, old, new_column_name=new)
  - |
    from db.migration_tools import drop_columns
    drop_columns(TABLE, "b", "c", schema="sales")
  - |
    op.rename_table("orders", "purchases", schema="sales")
    op.drop_column("purchases", "h", schema="sales")
  - |
    with op.get_context().autocommit_block():
        op.drop_table("old")

# The operations of each migration, by its app's folder.
django:
  - crm: |
      m.CreateModel("Person", [("id", models.AutoField(primary_key=True)), ("name", models.CharField(max_length=9)),
        ("friends", models.ManyToManyField("self"))]),
      m.CreateModel("Legacy", [("id", models.AutoField(primary_key=True))], {"managed": False, "db_table": "crm_person"}),
      m.CreateModel("Staff", [], {"proxy": True}, bases=("crm.person",)),
  - shop: |
      m.CreateModel("Tag", [("id", models.AutoField(primary_key=True))], options={"db_table": "labels"}),
      m.CreateModel(name="Order", fields=[
        ("id", models.AutoField(primary_key=True)),
        ("user", models.ForeignKey(on_delete=models.CASCADE, to="crm.person")),
        ("note", models.CharField(max_length=20, db_column="Remark")),
        ("total", models.DecimalField(max_digits=9, decimal_places=2)),
        ("codes", django.contrib.postgres.fields.ArrayField(models.CharField(max_length=5))),
        ("tags", models.ManyToManyField(to="store.Tag")),
        ("watchers", models.ManyToManyField(to="crm.Person", related_name="+")),
      ]),
      m.CreateModel("ModelWithANameSoLongThatPostgresWouldHaveToCutItOffSomewhere", [
        ("id", models.AutoField(primary_key=True)), ("a", models.TextField())]),
  - shop: m.RenameField("order", "user", "buyer"),
  - shop: m.RenameField(model_name="order", old_name="note", new_name="memo"),
  - shop: m.AlterField("order", "memo", models.CharField(max_length=20, help_text="x", db_column="Remark", null=True)),
  - shop: m.AlterField("order", "memo", models.TextField()),
  - shop: m.AlterField("order", "total", models.DecimalField(max_digits=9, decimal_places=0)),
  - shop: m.AlterField("order", "codes", django.contrib.postgres.fields.ArrayField(models.CharField(max_length=7))),
  - shop: m.RenameField("order", "tags", "labels"),
  - crm: m.RenameModel("Person", "Customer"),
  - crm: m.AlterField("customer", "id", models.BigAutoField(primary_key=True)),
  - shop: m.RenameModel("Tag", "Label"),
  - shop: m.AlterModelTable("order", "orders"),
  - shop: m.AlterField("order", "buyer", models.BigIntegerField()),
  - shop: m.RemoveField("modelwithanamesolongthatpostgreswouldhavetocutitoffsomewhere", "a"),
  - shop: |
      m.AddField("order", "seller", models.ForeignKey("crm.Customer", models.CASCADE, null=True, related_name="+")),
      m.AddIndex("order", models.Index(fields=["total"], name="by_total")),
      m.AlterOrderWithRespectTo("order", "seller"),
  - shop: m.SeparateDatabaseAndState(state_operations=[m.RemoveField("order", "codes")]),
  - shop: m.RunSQL(["alter table orders drop codes"], reverse_sql="drop table orders"),
  - shop: |
      m.SeparateDatabaseAndState([m.RenameField("order", "memo", "text")], [m.RenameField("order", "memo", "text")]),
      m.RunSQL("alter table orders rename text to body", state_operations=[m.RenameField("order", "text", "body")]),
  - shop: m.RemoveField("order", "body"), m.RemoveField("order", "watchers"),
  - crm: m.DeleteModel("Legacy"), m.DeleteModel("Staff"),
  - shop: |
      m.AlterModelOptions("label", {"managed": False}),
  - shop: m.DeleteModel("Order"),
  - shop: m.DeleteModel("Label"),
