models:
  - name: customer_spend
    description: What each customer has paid.
    columns:
      - name: user_id
        data_tests: [unique, not_null]
