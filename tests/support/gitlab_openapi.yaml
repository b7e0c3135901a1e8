# An extract of GitLab's doc/api/openapi/openapi_v3.yaml, (c) GitLab Inc., under CC BY-SA 4.0
# (https://creativecommons.org/licenses/by-sa/4.0/), as is this file. It was transcribed from commit
# 00bb8326056dbe962fb5df27de60b5bf51113f32 of the mirror skratsch-solutions/gitlabhq.
#
# It keeps the operations, parameters and fields that the stand-in uses, as they are described there. Prose, defaults,
# formats and failures are left out, and request bodies stand in place. Add nothing that the original does not have.
#
# The original is wrong in these ways, which gitlab_description.py corrects:
# - A list is described as one of its items: each GET with `per_page`, and a merge request's `reviewers`.
# - A member's `access_level` is described as a string. It is an integer.
# - No field of a reply is described as nullable.
# It does not cover git, GraphQL, headers, the wording of failures, limits on size, or the redirect after a rename.
openapi: 3.0.0
info: {title: GitLab REST API, version: v4}

x-repeated:
  - &string {type: string}
  - &integer {type: integer}
  - &boolean {type: boolean}
  - &any-string {type: string, nullable: true}
  - &any-integer {type: integer, nullable: true}
  - &user {$ref: "#/components/schemas/APIEntitiesUserBasic"}
  - &project {name: id, in: path, required: true, schema: {oneOf: [*string, *integer]}}
  - &project-as-string {name: id, in: path, required: true, schema: *string}
  - &merge-request {name: merge_request_iid, in: path, required: true, schema: *integer}
  - &issue {name: issue_iid, in: path, required: true, schema: *integer}
  - &noteable {name: noteable_id, in: path, required: true, schema: *integer}
  - &sha {name: sha, in: path, required: true, schema: *string}
  - &page {name: page, in: query, schema: *any-integer}
  - &per-page {name: per_page, in: query, schema: *any-integer}
  - &gives-merge-request {content: {application/json: {schema: {$ref: "#/components/schemas/APIEntitiesMergeRequest"}}}}
  - &gives-issue {content: {application/json: {schema: {$ref: "#/components/schemas/APIEntitiesIssue"}}}}
  - &gives-note {content: {application/json: {schema: {$ref: "#/components/schemas/APIEntitiesNote"}}}}
  - &gives-status {content: {application/json: {schema: {$ref: "#/components/schemas/APIEntitiesCommitStatus"}}}}

paths:
  /api/v4/user:
    get:
      responses:
        "200": {content: {application/json: {schema: {$ref: "#/components/schemas/APIEntitiesUserPublic"}}}}
  /api/v4/users:
    get:
      parameters: [{name: username, in: query, schema: *any-string}, *page, *per-page]
      responses:
        "200": {content: {application/json: {schema: *user}}}
  /api/v4/personal_access_tokens/self:
    get:
      responses:
        "200":
          content:
            application/json: {schema: {$ref: "#/components/schemas/APIEntitiesPersonalAccessTokenWithLastUsedIps"}}
  /api/v4/projects/{id}:
    get:
      parameters: [*project]
      responses:
        "200": {content: {application/json: {schema: {$ref: "#/components/schemas/APIEntitiesProjectWithAccess"}}}}
  /api/v4/projects/{id}/members/all/{user_id}:
    get:
      parameters: [*project-as-string, {name: user_id, in: path, required: true, schema: *integer}]
      responses:
        "200": {content: {application/json: {schema: {$ref: "#/components/schemas/APIEntitiesMember"}}}}

  /api/v4/projects/{id}/merge_requests:
    get:
      parameters:
        - *project
        - {name: state, in: query, schema: {<<: *any-string, enum: [opened, closed, locked, merged, all]}}
        - {name: updated_after, in: query, schema: *any-string}
        - {name: source_branch, in: query, schema: *any-string}
        - *page
        - *per-page
        - {name: iids, in: query, style: form, explode: false, schema: {type: array, items: *integer, nullable: true}}
      responses:
        "200": {content: {application/json: {schema: {$ref: "#/components/schemas/APIEntitiesMergeRequestBasic"}}}}
    post:
      parameters: [*project]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                {title: *any-string, source_branch: *any-string, target_branch: *any-string, description: *any-string}
              required: [title, source_branch, target_branch]
      responses: {"201": *gives-merge-request}
  /api/v4/projects/{id}/merge_requests/{merge_request_iid}:
    get:
      parameters: [*project, *merge-request]
      responses: {"200": *gives-merge-request}
    put:
      parameters: [*project, *merge-request]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                title: *any-string
                state_event: {<<: *any-string, enum: [close, reopen]}
                reviewer_ids: {type: array, items: *integer, nullable: true}
                description: *any-string
                add_labels: {type: array, items: *string, nullable: true}
      responses: {"200": *gives-merge-request}
  /api/v4/projects/{id}/merge_trains/merge_requests/{merge_request_iid}:
    get:
      parameters: [*project, {name: merge_request_iid, in: path, required: true, schema: {}}]
      responses:
        "200": {content: {application/json: {schema: {$ref: "#/components/schemas/APIEntitiesMergeTrainsCar"}}}}

  /api/v4/projects/{id}/issues:
    get:
      parameters:
        - *project
        - {name: state, in: query, schema: {<<: *any-string, enum: [opened, closed, all]}}
        - {name: author_username, in: query, schema: *any-string}
        - *page
        - *per-page
      responses: {"200": *gives-issue}
    post:
      parameters: [*project]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, properties: {title: *any-string, description: *any-string}, required: [title]}
      responses: {"201": *gives-issue}
  /api/v4/projects/{id}/issues/{issue_iid}:
    get:
      parameters: [*project, *issue]
      responses: {"200": *gives-issue}
    put:
      parameters: [*project, *issue]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                {title: *any-string, state_event: {<<: *any-string, enum: [reopen, close]}, description: *any-string}
      responses: {"200": *gives-issue}

  /api/v4/projects/{id}/issues/{noteable_id}/notes: &notes
    get:
      parameters:
        - *project-as-string
        - *noteable
        - {name: order_by, in: query, schema: {<<: *any-string, enum: [created_at, updated_at]}}
        - {name: sort, in: query, schema: {<<: *any-string, enum: [asc, desc]}}
        - {name: activity_filter, in: query, schema: {<<: *any-string, enum: [all_notes, only_comments, only_activity]}}
        - *page
        - *per-page
      responses: {"200": *gives-note}
    post:
      parameters: [*project-as-string, *noteable]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {body: *any-string}, required: [body]}}}
      responses: {"201": *gives-note}
  /api/v4/projects/{id}/merge_requests/{noteable_id}/notes: *notes
  /api/v4/projects/{id}/merge_requests/{noteable_id}/notes/{note_id}:
    put:
      parameters: [*project-as-string, *noteable, {name: note_id, in: path, required: true, schema: *integer}]
      requestBody:
        content: {application/json: {schema: {type: object, properties: {body: *any-string}}}}
      responses: {"200": *gives-note}

  /api/v4/projects/{id}/repository/commits/{sha}/statuses:
    get:
      parameters: [*project, *sha, *page, *per-page]
      responses: {"200": *gives-status}
  /api/v4/projects/{id}/statuses/{sha}:
    post:
      parameters: [*project, *sha]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                state: {type: string, enum: [pending, running, success, failed, canceled, skipped], minLength: 1}
                description: *any-string
                name: *any-string
              required: [state]
      responses: {"200": *gives-status}

components:
  schemas:
    APIEntitiesUserBasic: {type: object, properties: {id: *integer, username: *string}}
    APIEntitiesUserPublic: {type: object, properties: {id: *integer, username: *string}}
    APIEntitiesPersonalAccessTokenWithLastUsedIps:
      {type: object, properties: {scopes: {type: array}, granular: *boolean}}
    APIEntitiesProjectWithAccess:
      type: object
      properties:
        id: *integer
        path_with_namespace: *string
        web_url: *string
        archived: *boolean
        issues_access_level: *string
        merge_requests_access_level: *string
    APIEntitiesMember:
      type: object
      properties: {id: *integer, username: *string, state: *string, access_level: *string, membership_state: *string}
    APIEntitiesMergeRequestBasic: &merge-request-fields
      type: object
      properties:
        iid: *integer
        title: *string
        description: *string
        state: *string
        updated_at: *string
        target_branch: *string
        source_branch: *string
        author: *user
        reviewers: *user
        source_project_id: *integer
        target_project_id: *integer
        labels: {type: array, items: *string}
        draft: *boolean
        sha: *string
        web_url: *string
    APIEntitiesMergeRequest: *merge-request-fields
    APIEntitiesMergeTrainsCar: {type: object, properties: {status: *string}}
    APIEntitiesIssue:
      type: object
      properties:
        iid: *integer
        title: *string
        description: *string
        state: *string
        author: *user
        web_url: *string
        moved_to_id: *integer
    APIEntitiesNote:
      type: object
      properties:
        {id: *integer, body: *string, author: *user, created_at: *string, updated_at: *string, system: *boolean}
    APIEntitiesCommitStatus:
      type: object
      properties: {status: *string, name: *string, description: *string, pipeline_id: *integer}
