shop:
  target: prod
  outputs:
    prod:
      type: postgres
      host: "{{ env_var('WAREHOUSE_HOST') }}"
      port: "{{ env_var('WAREHOUSE_PORT') | int }}"
      user: "{{ env_var('WAREHOUSE_USER') }}"
      password: ""
      dbname: "{{ env_var('WAREHOUSE_DATABASE') }}"
      schema: analytics
      threads: 2
