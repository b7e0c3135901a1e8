# Checks each pull request with Cascade. Someone with write access can comment `/cascade stack`
# to have the repair opened as a pull request on top of it, or `/cascade accept REASON` to pass
# values that are meant to change.
#
# Set the repository variable CASCADE_SOURCE to what pip installs Cascade from: a git URL pinned to
# a commit (git+https://HOST/OWNER/NAME@COMMIT), or a path on the default branch (./tools/cascade).
# cascade.yaml on the default branch needs `mode: apply` and `token: ${GITHUB_TOKEN}`.
#
# That file is read from the default branch, and pull requests from forks are not touched at all.
# GitHub takes this workflow from the pull request, though, so whoever may push a branch can change
# what it runs. List it in CODEOWNERS.
#
# Dependabot's pull requests get no Actions secrets: store the same secrets for Dependabot too.
name: Cascade

on:
  pull_request:
    types: [opened, reopened, synchronize, edited]
  merge_group:
  issue_comment:
    types: [created, edited, deleted]

permissions: {}

jobs:
  allowed:
    if: >-
      (github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
      && (github.event.action != 'edited' || github.event.changes.base))
      || github.event_name == 'merge_group'
      || (github.event.issue.pull_request && !startsWith(github.event.comment.body, '<!-- cascade:')
      && (startsWith(github.event.comment.body, '/cascade stack') || contains(github.event.comment.body, '/cascade accept')
      || contains(github.event.changes.body.from, '/cascade accept')))
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: read
    steps:
      - name: Refuse a fork, and a commenter who may not write
        if: github.event_name == 'issue_comment'
        env:
          GH_TOKEN: ${{ github.token }}
          COMMENTER: ${{ github.event.comment.user.login }}
          NUMBER: ${{ github.event.issue.number }}
        run: |
          permission=$(gh api "repos/$GITHUB_REPOSITORY/collaborators/$COMMENTER/permission" --jq .permission)
          if [ "$permission" != admin ] && [ "$permission" != write ]; then
            echo "::error::Cascade's commands need write access"
            exit 1
          fi
          source=$(gh api "repos/$GITHUB_REPOSITORY/pulls/$NUMBER" --jq .head.repo.full_name)
          if [ "$source" != "$GITHUB_REPOSITORY" ]; then
            echo "::error::Cascade's commands do not work on a pull request from a fork"
            exit 1
          fi

  check:
    needs: allowed
    runs-on: ubuntu-latest
    timeout-minutes: 20
    concurrency: cascade-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}
    permissions:
      contents: write
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Cascade
        env:
          CASCADE_SOURCE: ${{ vars.CASCADE_SOURCE }}
        run: python -m pip install "${CASCADE_SOURCE:?set the repository variable CASCADE_SOURCE}"
      - name: Check
        env:
          GITHUB_TOKEN: ${{ secrets.CASCADE_GITHUB_TOKEN || github.token }}
          DATAHUB_GMS_URL: ${{ vars.DATAHUB_GMS_URL }}
          DATAHUB_GMS_TOKEN: ${{ secrets.DATAHUB_GMS_TOKEN }}
          NUMBER: ${{ github.event.pull_request.number || github.event.issue.number }}
          STACK: ${{ github.event.action == 'created' && startsWith(github.event.comment.body, '/cascade stack') }}
          QUEUE_REF: ${{ github.event.merge_group.head_ref }}
          QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
          QUEUE_HEAD: ${{ github.event.merge_group.head_sha }}
        run: |
          options=()
          if [ -n "$QUEUE_REF" ]; then
            # refs/heads/gh-readonly-queue/BRANCH/pr-NUMBER-COMMIT
            entry=${QUEUE_REF##*/pr-}
            NUMBER=${entry%%-*}
            options=(--queued "$QUEUE_BASE" "$QUEUE_HEAD")
          elif [ "$STACK" = true ]; then
            options=(--stack)
          fi
          cascade check -c cascade.yaml --pr "$NUMBER" --evidence "$RUNNER_TEMP/evidence.json" "${options[@]}"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: cascade-evidence
          path: ${{ runner.temp }}/evidence.json
          if-no-files-found: ignore
