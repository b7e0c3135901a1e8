# Checks each merge request with Cascade. Running the manual job `cascade-stack` has the repair opened
# as a merge request on top of it. After a comment `/cascade accept REASON`, run `cascade-check` again.
# Add this file to .gitlab-ci.yml:
#
#   include:
#     - local: .gitlab/cascade.yml
#
# Set these CI/CD variables, and do not protect them, or a merge request's pipeline will not get them:
#   CASCADE_SOURCE   what pip installs Cascade from: a git URL pinned to a commit
#                    (git+https://HOST/OWNER/NAME@COMMIT), or a path on the default branch (./tools/cascade)
#   GITLAB_TOKEN     masked; a token with the scope `api` and the role Developer. A job token will not do
#   DATAHUB_GMS_URL, and DATAHUB_GMS_TOKEN (masked)
# cascade.yaml on the default branch needs `mode: apply` and `token: ${GITLAB_TOKEN}`.
#
# That file is read from the default branch, and merge requests from forks are not touched at all. GitLab
# takes this file from the merge request, though, so whoever may push a branch can read those variables.
#
# These jobs give each merge request a pipeline of its own, and "Pipelines must succeed" looks only at
# that one. Have your other jobs run in merge request pipelines too.

.cascade:
  image: python:3.11
  stage: test
  needs: []
  inherit:
    default: [tags]
  timeout: 20 minutes
  resource_group: cascade-$CI_MERGE_REQUEST_IID
  variables:
    GIT_STRATEGY: clone
    GIT_SUBMODULE_STRATEGY: none
  before_script:
    - git fetch --depth 1 origin "refs/heads/$CI_DEFAULT_BRANCH"
    - git checkout --quiet --force --detach FETCH_HEAD
    - python -m pip install "${CASCADE_SOURCE:?set the CI/CD variable CASCADE_SOURCE}"
    - python -m pip install "cascade-action[gitlab]"  # only the extra, for what the line above installed
  artifacts:
    when: always
    paths: [cascade-evidence.json]

cascade-check:
  extends: .cascade
  rules:
    - if: &own-merge-request $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
  script:
    - cascade check -c cascade.yaml --pr "$CI_MERGE_REQUEST_IID" --evidence cascade-evidence.json

cascade-stack:
  extends: .cascade
  rules:
    - if: *own-merge-request
      when: manual
      allow_failure: true  # or the pipeline would wait for it
  script:
    - cascade check -c cascade.yaml --pr "$CI_MERGE_REQUEST_IID" --evidence cascade-evidence.json --stack
