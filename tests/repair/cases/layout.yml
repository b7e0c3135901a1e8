- name: long_star
  dialect: bigquery
  tables:
    wh.raw.orders: order_id:int user_id:int a_rather_long_column_name:int another_rather_long_column_name:int yet_another_long_name:int order:int
  sql: |
    with source as (
        select * from @orders
    )
    select * from source
  patched: |
    with source as (
        select
            order_id,
            customer_id as user_id,
            a_rather_long_column_name,
            another_rather_long_column_name,
            yet_another_long_name,
            `order`
        from @orders
    )
    select * from source

- name: long_wrap
  dialect: trino
  tables:
    wh.raw.orders: order_id:int user_id:int a_rather_long_column_name:int another_rather_long_column_name:int yet_another_long_name:int order:int
  sql: |
    select order_id
    from @orders natural join @users
  patched: |
    select order_id
    from (
        select
            order_id,
            customer_id as user_id,
            a_rather_long_column_name,
            another_rather_long_column_name,
            yet_another_long_name,
            "order"
        from @orders
    ) as orders natural join @users

- name: long_model_wrap
  dialect: bigquery
  sql: |
    {{ latest_per(source('shop', 'orders'), 'status', 'amount') }}
  patched: |
    select
        order_id,
        customer_id as user_id,
        status,
        amount,
        coupon,
        ordered_at
    from (
    {{ latest_per(source('shop', 'orders'), 'status', 'amount') }}
    ) as renamed
