# One daemon that reads DataHub's Kafka and opens pull requests on GitHub.
#
#   cascade doctor -c action_configs/kafka_github.yaml
#   datahub actions -c action_configs/kafka_github.yaml
#
# Change `repos` first. docs/configuration.md has every key, and the reason for each source setting.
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
  failure_mode: THROW  # the daemon exits rather than skip an event, so have a supervisor restart it

datahub:
  server: ${DATAHUB_GMS_URL}
  token: ${DATAHUB_GMS_TOKEN:-}

action:
  type: cascade
  config:
    mode: ${CASCADE_MODE:-dry_run}  # `apply` opens pull requests and writes to the catalog
    state_dir: .cascade  # holds the journal, so keep it between runs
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
