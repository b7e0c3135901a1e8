-- The buyer is only in the filter, so column lineage does not show that this model reads it.
select
    ordered_on,
    sum(amount) as revenue
from {{ source('shop', 'orders') }}
where user_id is null
group by 1
