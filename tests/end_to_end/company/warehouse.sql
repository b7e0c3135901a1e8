-- The tables that the shop's loader fills.
create schema raw;

create table raw.customers (
    id integer primary key,
    email text not null,
    country text not null
);

create table raw.orders (
    order_id integer primary key,
    user_id integer references raw.customers (id),
    status text not null,
    amount numeric(10, 2) not null,
    ordered_on date not null
);

insert into raw.customers values
    (1, 'ada@example.invalid', 'GB'),
    (2, 'bo@example.invalid', 'SE'),
    (3, 'cy@example.invalid', 'GB');

insert into raw.orders values
    (101, 1, 'paid', 20.00, '2026-01-05'),
    (102, 2, 'paid', 35.50, '2026-01-05'),
    (103, 1, 'refunded', 12.00, '2026-01-06'),
    (104, null, 'paid', 8.25, '2026-01-06'),
    (105, 3, 'paid', 99.99, '2026-01-07'),
    (106, 1, 'paid', 5.00, '2026-01-07');

-- Left over from a backfill. Nothing reads it.
create table raw.scratch as select order_id, amount from raw.orders;
