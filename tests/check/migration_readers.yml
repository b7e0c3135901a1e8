# `upgrade` is the body of an Alembic revision, from line 5. `old` and `new` are whole files.
an unknown condition matters only for what can break:
  upgrade: |
    if "x" not in [c["name"] for c in sa.inspect(op.get_bind()).get_columns("orders")]:
        op.add_column("orders", sa.Column("x", sa.Text))
        op.execute("create index i on orders (x)")
    else:
        op.drop_column("orders", "note")
        op.execute("alter table orders drop user_id")
  changes: [orders add x]
  gaps: ["b.py:9 changes a table under a condition", "b.py:10 changes a table under a condition"]
what follows an early return is in doubt:
  upgrade: |
    for name in ("note",):
        if op.get_context().as_sql:
            return
    op.drop_table("orders")
  gaps: [under a condition]
names that are not known:
  upgrade: |
    name = "note"
    if op.get_context().as_sql:
        name = "user_id"
    op.drop_column("orders", name)
    op.alter_column("orders", "note", **op.get_context().opts)
    for table in sa.inspect(op.get_bind()).get_table_names():
        op.execute(f"drop table {table}")
  gaps: [":8 gives drop_column a name", ":9 gives alter_column a name", ":11 runs SQL whose text"]
a list that may have changed:
  upgrade: |
    names = []
    if op.get_context().as_sql:
        names.append("note")
    [op.drop_column("orders", name) for name in names]
  gaps: [gives drop_column a name]
code that is not followed:
  upgrade: |
    from app.tools import tidy
    from app.types import Money
    tidy()
    op.replace_entity(1)
    getattr(op, "drop_table")("orders")
    op.alter_column("orders", "note", type_=Money())
    op.execute(sa.table("orders").update().values(note=""))
  gaps: [":7 calls tidy", ":8 calls replace_entity", ":9 changes data", ":9 calls",
    ":10 gives orders.note a type", ":11 changes data"]
a session:
  upgrade: |
    from app.models import Order
    for order in sa.orm.Session(bind=op.get_bind()).query(Order):
        order.note = ""
  gaps: [":6 changes data"]
other ways to an operation:
  upgrade: |
    from alembic.operations import Operations
    Operations(op.get_context()).drop_column("orders", "note")
    drop_table("orders")
  gaps: [":6 changes data", ":7 calls drop_table"]
a table that is made anew:
  upgrade: |
    op.drop_table("orders")
    op.create_table("orders", sa.Column("id", sa.Integer), sa.Column("user_id", sa.Integer), sa.Column("note"))
  gaps: [drops orders and makes it anew]
a helper without end:
  upgrade: |
    def again():
        again()
    again()
  gaps: [calls again]
text that doubles:
  upgrade: |
    text = "ab"
    for _ in [1, 2, 3, 4, 5, 6, 7, 8]:
        for _ in [1, 2, 3, 4, 5, 6, 7, 8]:
            text += text
  gaps: [more than the limit]
a list that holds itself:
  upgrade: |
    names = []
    names.append(names)
    op.drop_column("orders", str(names))
  gaps: [more than the limit]
no Python: {upgrade: "op.drop_table(", gaps: [is not Python that Cascade can parse]}
several databases:
  new:
    versions/b.py: |
      from alembic import op
      def upgrade(engine_name):
          globals()["upgrade_%s" % engine_name]()
      def upgrade_shop():
          op.drop_column("orders", "note")
  changes: [orders drop note]
an edited revision:
  old: {alembic/versions/b.py: "from alembic import op\ndef upgrade():\n    op.drop_column('orders', 'note')\n"}
  upgrade: |
    op.drop_column("orders", "note")
    op.drop_column("orders", "id")
  changes: [orders drop id]

what Django cannot be followed in:
  new:
    shop/migrations/0002_a.py: |
      from django.db import migrations
      from shop.tools import Tidy, fill
      class Migration(migrations.Migration):
          operations = [
              migrations.RunPython(migrations.RunPython.noop, fill),
              migrations.RunPython(fill),
              Tidy("order"),
              migrations.RemoveField("order", "note"),
          ]
  gaps: [":6 changes data", ":7 uses Tidy", ":8 changes order, a model that no earlier"]
an edited Django migration:
  old:
    shop/migrations/0001_a.py: |
      from django.db import migrations as m
      class Migration(m.Migration):
          operations = [m.RunSQL("alter table orders drop note"), m.RunPython(lambda a, b: a)]
  new:
    shop/migrations/0001_a.py: |
      from django.db import migrations as m
      class Migration(m.Migration):
          operations = [m.RunSQL("alter table orders drop note"), m.RunPython(lambda a, b: a)]
          operations += [m.RunSQL("alter table orders drop id")]
  changes: [orders drop id]
a squash does not run where its migrations have:
  old:
    shop/migrations/0001_a.py: |
      from django.db import migrations
      class Migration(migrations.Migration):
          operations = [migrations.RunSQL("alter table orders drop note")]
  new:
    shop/migrations/0001_squashed.py: |
      from django.db import migrations
      class Migration(migrations.Migration):
          replaces = [("shop", "0001_a")]
          operations = [migrations.RunSQL("alter table orders drop note")]
a squash of migrations that were never merged runs:
  new:
    shop/migrations/0001_squashed.py: |
      from django.db import migrations
      class Migration(migrations.Migration):
          replaces = [("shop", "0001_a")]
          operations = [migrations.RunSQL("alter table orders drop note")]
  changes: [orders drop note]

Liquibase in XML:
  old: {db/changelog.xml: "<databaseChangeLog/>", db/late.sql: alter table orders drop id}
  new:
    db/changelog.xml: |
      <databaseChangeLog xmlns="http://www.liquibase.org/xml/ns/dbchangelog">
        <property name="t" value="other" dbms="h2"/><property name="t" value="orders"/>
        <changeSet id="1" author="a">
          <renameColumn tableName="${t}" oldColumnName="user_id" newColumnName="buyer"/>
          <modifyDataType tableName="orders" columnName="note" newDataType="varchar(5)"/>
          <createIndex tableName="orders" indexName="i"><column name="buyer"/></createIndex>
          <sqlFile path="late.sql" relativeToChangelogFile="true"/>
          <customChange class="com.example.Tidy"/>
          <sqlFile path="missing.sql"/>
          <rollback><dropTable tableName="orders"/><sqlFile path="back.sql"/></rollback>
        </changeSet>
        <changeSet id="2" author="a" dbms="h2, !postgresql"><dropTable tableName="orders"/></changeSet>
      </databaseChangeLog>
    db/back.sql: drop table orders
  changes: [orders drop id, orders retype note varchar(5), orders rename user_id buyer]
  gaps: ["changelog.xml:8 changes data", "changelog.xml:9 runs missing.sql"]
Liquibase in YAML:
  old:
    db/changelog.yaml: |
      databaseChangeLog:
        - changeSet: {id: 1, author: a, changes: [dropColumn: {tableName: orders, columnName: id}]}
  new:
    db/changelog.yaml: |
      databaseChangeLog:
        - changeSet: {id: 1, author: a, changes: [dropColumn: {tableName: orders, columnName: id}]}
        - changeSet:
            id: 2
            changes:
              - dropColumn: {tableName: orders, columns: [column: {name: note}]}
              - sql: {sql: alter table orders drop user_id}
              - dropColumn: {columnName: x}
            rollback: [dropTable: {tableName: orders}]
  changes: [orders drop note, orders drop user_id]
  gaps: ["changelog.yaml:4 has a dropColumn without tableName"]
Liquibase in JSON:
  new:
    db/2.json: >
      {"databaseChangeLog": [{"changeSet": {"id": "2", "changes":
      [{"renameTable": {"oldTableName": "orders", "newTableName": "purchases"}}]}}]}
  changes: [orders move_table purchases]
Liquibase in SQL:
  new:
    db/2.sql: |
      --liquibase formatted sql
      --changeset a:2
      alter table orders drop note;
      --rollback drop table orders;
  changes: [orders drop note]
a changelog that is no XML: {new: {db/changelog.xml: "<databaseChangeLog>"}, gaps: [cannot be read as a changelog]}

other tools:
  new:
    a/knex.js: exports.up = (knex) => knex.schema.dropTable('orders')
    b/Migrations/20300101_A.cs: 'migrationBuilder.DropColumn(name: "Note", table: "Orders");'
    c/priv/repo/migrations/2030_a.exs: drop table(:orders)
    d/database/migrations/2030_01_01_a.php: Schema::drop('orders');
    e/migrations/drop_it.go: db.Migrator().DropTable(&Order{})
    f/migrations/2030_a.py: migrator.remove_model("orders")
    g/src/1700-A.ts: "export class A implements MigrationInterface { t = 'orders' }"
    h/migrations/README.md: orders
    h/app/orders.rb: orders
  gaps: [a/knex.js, b/Migrations, c/priv, d/database, e/migrations, f/migrations, g/src]

a backfill that SQLAlchemy builds:
  upgrade: |
    op.add_column("orders", sa.Column("x", sa.Text))
    orders = sa.table("orders", sa.column("x"))
    op.execute(orders.update().values(x="a"))
    op.execute(sa.update(orders).where(orders.c.x == "a").values(x="b", note=""))
  changes: [orders add x]
  gaps: [":8 changes data"]
the way up, wherever it stands:
  new:
    db/1.sql: "-- Down migration: none\nalter table orders drop id;"
    db/2.sql: "-- +migrate Down\ndrop table orders;\n-- +migrate Up\nalter table orders drop note;\nselect f();"
    db/3.sql: "# Adds x\n# --- !Ups\nalter table orders add x int;\n# --- !Downs\ndrop table orders;"
    db/4.sql: "-- Up Migration\nselect 1;\n-- Down Migration\ndrop table orders;"
  changes: [orders drop id, orders drop note, orders add x]
  gaps: ["db/2.sql:5 changes data"]
SQL under other names:
  new:
    db/1_change_schema.sql: alter table orders drop id; insert into schema_migrations values (1);
    db/2.psql: alter table orders drop note;
    db/3.xml: >
      <?xml version="1.0"?><databaseChangeLog><changeSet><dropColumn tableName="orders" columnName="user_id"/>
      </changeSet></databaseChangeLog>
  changes: [orders drop id, orders drop note, orders drop user_id]
files of no known tool that alter a table:
  old: {c/steps.go: "var steps = []string{\n`alter table orders drop id`,\n}\n"}
  new:
    a/upgrade.sh: 'psql -c "ALTER TABLE public.orders RENAME user_id TO b"'
    b/up.sql.j2: "alter table {{ schema }}.orders\n  drop column note;"
    c/steps.go: "var steps = []string{\n`alter table orders drop id`,\n`drop table orders`,\n}\n"
    c/Up.java: 'run("ALTER TABLE orders " + "DROP COLUMN note");'
    d/2.js: "knex.schema.alterTable('orders', t => t.dropColumn('note'))"
    db-migrations/2.js: "db.tidy('orders')"
    e/2.rb: "module Shop\n  class X < ActiveRecord::Migration[7.1]\n    Order.tidy\n  end\nend\n"
  gaps: ["upgrade.sh:1 is a migration", "up.sql.j2:1", "Up.java:1", "steps.go:3", "d/2.js:1",
    "db-migrations/2.js:1", "2.rb:3"]
files that are no migrations:
  old: {store/steps.go: "`alter table orders drop id`,\n", tests/old.sql: create table orders (id int);}
  new:
    store/steps.go: "`alter table orders drop id`,\n`alter table orders add x int`,\n`alter table notes drop x`,\n"
    jobs/copy.sh: 'psql -c "drop table orders; create table orders as select 1"'
    db/query/orders.sql: "-- name: Clear :exec\ndelete from orders;"
    app/cancel.sql: "update orders set note = :note where id = :id"
    src/test/resources/cleanup.sql: drop table orders;
    tests/test_db.py: run("alter table orders drop id")
    src/immigration/fees.ts: export const orders = []
    web/changelog/feed.ts: export const orders = []
    docs/upgrade.md: alter table orders drop id
a migration with a parameter, or for a stage called test:
  new:
    db/migrations/a.sql: "update orders set note = :note"
    db/migrations/test/V2__a.sql: alter table orders drop id
  changes: [orders drop id]
  gaps: [changes data]
declarations that lose a column:
  old:
    src/schema.ts: "pgTable('orders', {\n  id: integer('id'),\n  userId: integer('user_id'),\n  note: text(),\n})"
  new:
    src/schema.ts: "pgTable('orders', {\n  userId: integer('buyer_id'),\n  remark: text('note'),\n})"
    drizzle/0002_a.sql: alter table orders drop id
  changes: [orders drop id]
  gaps: ["schema.ts:1 removes or renames orders.user_id without a migration"]
declarations that lose a table, or move it to another file:
  old: {db/Schemafile: 'create_table "orders" do |t|', a.hcl: "table \"notes\" {}\n"}
  new: {db/Schemafile: "# none", a.hcl: "\n", b.hcl: "table \"notes\" {}\n"}
  gaps: ["Schemafile:1 removes or renames orders without"]
