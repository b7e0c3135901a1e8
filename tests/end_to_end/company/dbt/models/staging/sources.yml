sources:
  - name: shop
    schema: raw
    tables:
      - name: customers
      - name: orders
        columns:
          - name: order_id
            data_tests: [unique, not_null]
          - name: user_id
            description: Who placed the order. Empty for a guest.
            data_tests:
              - relationships:
                  arguments:
                    to: source('shop', 'customers')
                    field: id
