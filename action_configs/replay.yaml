# Recorded events against a metadata file and a local repository. It needs no server and no token.
#
#   datahub actions -c action_configs/replay.yaml
#
# It ends when nothing is left to do. Paths start at the working directory.
name: cascade-replay

source:
  type: cascade_replay
  config:
    path: events.jsonl  # from `cascade record`, or the framework's failed_events.log

# No `filters`: a metadata file is brought up to date by every event, such as those of lineage.

options:
  failure_mode: THROW

action:
  type: cascade
  config:
    mode: dry_run
    state_dir: .cascade-replay  # apart from a daemon's journal
    catalog_file: catalog.json  # what DataHub's `file` sink writes; or a `datahub:` block instead
    questions: pull_request  # also plans a draft for each rename that is not certain
    repos:
      - name: analytics
        url: ../analytics
        datasets: ["warehouse.analytics.*"]
