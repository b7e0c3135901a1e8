# The files of an application, an edit to them, and the verdict. The warehouse reads id, user_id and status of `orders`.
Flyway renames a column of a table that it made:
  files: {db/V1__init.sql: "create table orders (id int, user_id int);"}
  edits: {db/V2__buyer.sql: alter table orders rename user_id to buyer_id;}
  verdict: fail
  says: user_id in models/stg_orders.sql:1, through the loaded copy wh.raw.orders
  changes: [shop.public.orders rename user_id buyer_id]
so does a script of no known tool:
  files: {db/tables.sql: "create table public.orders (id int, user_id int);"}
  edits: {db/changes.sql: alter table public.orders drop user_id;}
  verdict: fail
migrations run by their versions, and a table may have two names:
  edits:
    db/V9__a.sql: alter table orders rename user_id to x;
    db/V10__scale_down.sql: alter table public.orders rename x to user_id;
  verdict: pass
  changes: []
a placeholder for the schema:
  edits: {db/V2__a.sql: "alter table ${schema}.orders drop user_id;"}
  verdict: fail
a table that goes:
  edits: {db/V2__a.sql: alter table orders rename to purchases;}
  verdict: fail
  says: which gets no more rows
a partitioned table takes the name, without the rows:
  edits:
    db/V2__a.sql: &partitioned |
      alter table orders rename to orders_old;
      create table orders (like orders_old including defaults) partition by range (id);
  verdict: inconclusive
  says: puts an empty table in the place of orders
and then gets them:
  edits:
    db/V2__a.sql: *partitioned
    db/V3__b.sql: alter table public.orders attach partition orders_old default;
  verdict: pass
what an application does daily:
  edits:
    db/2_notes.up.sql: |
      drop table if exists notes;
      create table notes (id serial primary key, body text);
      alter table orders add gift boolean, alter status type varchar(30);
      create index on orders (user_id);
    db/2_notes.down.sql: alter table orders drop user_id;
    db/migrations/meta/0002_snapshot.json: '{"tables": {"orders": {}}}'
  verdict: pass
a dump of the schema follows its migration:
  files: &dump
    db/schema.sql: |
      SELECT pg_catalog.set_config('search_path', '', false);
      CREATE TABLE public.orders (id integer, user_id integer, coupon varchar(20), status varchar(9));
      INSERT INTO public.schema_migrations (version) VALUES ('1');
  edits:
    db/migrations/2_a.sql: "-- migrate:up\nalter table orders drop coupon, add gift boolean; create table notes (id int);"
    db/schema.sql: [" coupon varchar(20), status varchar(9));", " status varchar(9), gift boolean);\nCREATE TABLE public.notes (id integer);"]
  verdict: pass
a dump does not hide a rename:
  files: *dump
  edits:
    db/migrations/2_a.sql: alter table orders rename user_id to buyer_id;
    db/schema.sql: [user_id, buyer_id]
  verdict: fail
  changes: [shop.public.orders rename user_id buyer_id]
a script no longer creates a table:
  files: {db/tables.sql: "create table orders (id int); create table notes (id int);"}
  edits: {db/tables.sql: create table notes (id int);}
  verdict: inconclusive
  says: db/tables.sql no longer creates orders
nor does one that is removed:
  files: {db/orders.sql: create table orders (id int);}
  edits: {db/orders.sql: null}
  verdict: inconclusive
  says: db/orders.sql no longer creates orders
a script declares fewer columns:
  files: {db/orders.sql: "create table orders (id int, user_id int);"}
  edits: {db/orders.sql: create table orders (id int);}
  verdict: fail
a new table in a script of no known tool:
  edits: {sql/002_notes.sql: "create table notes (id serial primary key); insert into notes values (1);"}
  verdict: pass
a folder of migrations moves:
  files: {db/V1__a.sql: alter table orders drop user_id;}
  edits: {db/V1__a.sql: null, sql/V1__a.sql: alter table orders drop user_id;}
  verdict: pass

Alembic drops what nothing reads, and the model follows:
  files: {app/models.py: "class Order(Base):\n    __tablename__ = 'orders'\n    coupon = Column(Text)\n"}
  edits:
    app/models.py: ["    coupon = Column(Text)\n", ""]
    alembic/versions/b2.py: |
      from alembic import op
      revision, down_revision = "b2", "a1"
      def upgrade():
          op.drop_column("orders", "coupon")
      def downgrade():
          op.drop_column("orders", "user_id")
  verdict: pass
  changes: [shop.public.orders drop coupon]
Django renames a field:
  files:
    shop/migrations/0001_initial.py: |
      from django.db import migrations, models
      class Migration(migrations.Migration):
          operations = [
              migrations.CreateModel("Order", [("user", models.ForeignKey("auth.User"))], {"db_table": "orders"})
          ]
  edits:
    shop/migrations/0002_buyer.py: |
      from django.db import migrations
      class Migration(migrations.Migration):
          dependencies = [("shop", "0001_initial")]
          operations = [migrations.RenameField("order", "user", "buyer")]
  verdict: fail
  changes: [shop.public.orders rename user_id buyer_id]
Prisma with its migration:
  files: &prisma
    prisma/schema.prisma: |
      model Order {
        id     Int @id
        userId Int @map("user_id")
        coupon String?
        @@map("orders")
      }
  edits:
    prisma/schema.prisma: ["  coupon String?\n", ""]
    prisma/migrations/20300101_coupon/migration.sql: ALTER TABLE "orders" DROP COLUMN "coupon";
  verdict: pass
Prisma without one:
  files: *prisma
  edits: {prisma/schema.prisma: [user_id, buyer_id]}
  verdict: inconclusive
  says: prisma/schema.prisma:3 removes or renames orders.user_id without a migration
Prisma renames only the field:
  files: *prisma
  edits: {prisma/schema.prisma: [userId, "note String?\n  buyer"]}
  verdict: pass
Rails:
  edits: {db/migrate/20300101_a.rb: "class A < ActiveRecord::Migration[7.1]\n  Order.update_all(x: 1)\nend\n"}
  verdict: inconclusive
  says: db/migrate/20300101_a.rb:2 is a migration that Cascade cannot read, and names orders
Rails makes a new table:
  edits: {db/migrate/20300101_a.rb: "create_table :notes\n"}
  verdict: pass
Python of no known tool:
  edits: {scripts/tidy.py: "def run(cursor):\n    cursor.execute('alter table orders drop column user_id')\n"}
  verdict: inconclusive
  says: scripts/tidy.py:2 is a migration that Cascade cannot read, and names orders
