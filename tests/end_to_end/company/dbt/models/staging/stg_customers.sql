select
    id as user_id,
    lower(email) as email,
    country
from {{ source('shop', 'customers') }}
