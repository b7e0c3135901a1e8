pipeline_name: warehouse

source:
  type: postgres
  config:
    host_port: ${WAREHOUSE_HOST}:${WAREHOUSE_PORT}
    username: ${WAREHOUSE_USER}
    database: ${WAREHOUSE_DATABASE}
    stateful_ingestion:
      enabled: true
      remove_stale_metadata: true
      state_provider: {type: file, config: {filename: postgres-state.json}}

sink:
  type: datahub-rest
  config:
    server: ${DATAHUB_GMS_URL}
    token: ${DATAHUB_GMS_TOKEN}
