pipeline_name: dbt

source:
  type: dbt
  config:
    manifest_path: ${DBT_TARGET_PATH}/manifest.json
    catalog_path: ${DBT_TARGET_PATH}/catalog.json
    run_results_paths: ["${DBT_TARGET_PATH}/build_results.json"]
    target_platform: postgres
    stateful_ingestion:
      enabled: true
      remove_stale_metadata: true
      state_provider: {type: file, config: {filename: dbt-state.json}}

sink:
  type: datahub-rest
  config:
    server: ${DATAHUB_GMS_URL}
    token: ${DATAHUB_GMS_TOKEN}
