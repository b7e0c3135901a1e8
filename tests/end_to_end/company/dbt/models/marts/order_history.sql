{{ config(materialized='incremental', unique_key='order_id', on_schema_change='sync_all_columns') }}

select * from {{ ref('stg_orders') }}
{% if is_incremental() %}
where ordered_on >= (select max(ordered_on) from {{ this }})
{% endif %}
