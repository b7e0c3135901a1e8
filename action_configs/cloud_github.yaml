# One daemon that polls DataHub Cloud for events, and opens pull requests on GitHub. It needs no Kafka.
#
#   cascade doctor -c action_configs/cloud_github.yaml
#   datahub actions -c action_configs/cloud_github.yaml
#
# Change `repos` first. docs/deployment.md has the privileges that the token needs.
name: cascade  # the source saves its position in DataHub under this name

source:
  type: datahub-cloud
  config:
    topics: [MetadataChangeLog_Versioned_v1]  # the default topic holds no schemas
    lookback_days: 7  # until a position has been saved, a restart reads this far back rather than skip events
    infinite_retry: true  # or a long outage ends the daemon with status 0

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
  server: ${DATAHUB_GMS_URL}  # https://NAME.acryl.io/gms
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
