# Several replicas, all started from this file. They share the consumer group and a PostgreSQL journal.
# Each stores the events of its partitions; one at a time does the work, and another takes over if it dies.
#
#   datahub actions -c action_configs/replicas.yaml
#
# It needs the `postgres` extra. Connect straight to PostgreSQL or through a pooler in session mode,
# because the right to work is an advisory lock that is held by a connection.
name: cascade  # also the consumer group, so it is the same for every replica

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
  failure_mode: THROW  # the daemon exits rather than skip an event, so have a supervisor restart it

datahub:
  server: ${DATAHUB_GMS_URL}
  token: ${DATAHUB_GMS_TOKEN:-}

action:
  type: cascade
  config:
    mode: ${CASCADE_MODE:-dry_run}  # `apply` opens pull requests and writes to the catalog
    journal_url: ${CASCADE_JOURNAL_URL}  # postgresql://USER:PASSWORD@HOST/DATABASE
    state_dir: .cascade  # each replica's own checkouts
    metrics_host: 0.0.0.0  # within a container, so that Prometheus can reach it
    metrics_port: 9464
    questions: pull_request  # a rename that is not certain opens a draft, and merging it says yes
    repos:
      - name: analytics
        url: https://github.com/OWNER/NAME.git
        datasets: ["warehouse.analytics.*"]
        forge:
          type: github
          repository: OWNER/NAME
          token: ${GITHUB_TOKEN}
          issue: true  # one issue lists what needs a person and has no pull request
