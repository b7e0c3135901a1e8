select
    user_id,
    customers.country,
    sum(orders.amount) as spend
from {{ ref('stg_orders') }} as orders
join {{ ref('stg_customers') }} as customers using (user_id)
where orders.status = 'paid'
group by 1, 2
