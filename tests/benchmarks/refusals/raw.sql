create schema raw;

create table raw.customers as
select n::bigint as id, 'C' || n || '@example.com' as email, (array['de', 'fr', 'pt'])[n % 3 + 1]::varchar(2) as country,
    n % 2 = 0 as is_active, date '2024-01-01' + n as signed_up
from generate_series(1, 6) n;

create table raw.orders as
select n as order_id, (n % 6 + 1)::bigint as customer_id, (array['paid', 'open', 'returned'])[n % 3 + 1] as status,
    (n * 2.5)::numeric(10, 2) as amount, n % 4 + 1 as quantity, timestamp '2024-02-01' + n * interval '5 hours' as ordered_at
from generate_series(1, 20) n;
