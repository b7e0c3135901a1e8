with source as (
    select * from {{ source('shop', 'orders') }}
)

select
    order_id,
    user_id,
    status,
    amount,
    ordered_on
from source
