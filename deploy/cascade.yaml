# The pipeline that compose.yaml and kustomization.yaml run. Change `repos` first.
name: cascade  # also the consumer group

source:
  type: kafka
  config:
    connection:
      bootstrap: ${KAFKA_BOOTSTRAP_SERVER}
      schema_registry_url: ${SCHEMA_REGISTRY_URL}
      consumer_config:
        auto.offset.reset: earliest
        max.poll.interval.ms: 900000
    topic_routes:
      mcl: MetadataChangeLog_Versioned_v1

filters:
  - type: event_type
    config:
      filter:
        MetadataChangeLogEvent_v1:
          event:
            - entityType: dataset
              aspectName: [schemaMetadata, status, datasetKey]

options:
  failure_mode: THROW
  failed_events_dir: /var/lib/cascade/failed

datahub:
  server: ${DATAHUB_GMS_URL}
  token: ${DATAHUB_GMS_TOKEN:-}

action:
  type: cascade
  config:
    mode: ${CASCADE_MODE:-dry_run}  # `apply` opens pull requests and writes to the catalog
    state_dir: /var/lib/cascade/state
    metrics_host: 0.0.0.0  # for the probes
    metrics_port: 9464
    questions: pull_request
    repos:
      - name: analytics
        url: https://github.com/OWNER/NAME.git
        datasets: ["warehouse.analytics.*"]
        forge:
          type: github
          repository: OWNER/NAME
          token: ${GITHUB_TOKEN}
          issue: true
