# Cascade's risk rules. A file named by `risk_rules` overrides them key by key.
# An asset's score is the sum of the terms that apply to it, kept between 0 and 100.

change: # the worst of the incident's changes counts
  drop_table: 40
  move_table: 35
  drop: 30
  rename: 25 # also a loader's, and a dropped column that an expression rebuilds
  other_family: 25 # a retype, such as integer to text
  narrowing: 15
  unknown: 15 # a retype that Cascade cannot classify

evidence:
  sql: 25
  column_lineage: 20
  name: 15
  table_lineage: 10
  not_ruled_out: 0

possible: -10 # the asset, or one on the way to it, is not confirmed

asset: # by DataHub's entity type
  dataset: 5
  assertion: 0
  chart: 5
  dashboard: 15
  dataJob: 10
  dataProcessInstance: 0
  mlFeature: 15
  mlPrimaryKey: 15
  mlFeatureTable: 5
  mlModel: 25
  mlModelDeployment: 35
  semanticModel: 5
  metric: 15
  api: 15
  application: 15
  aiAgent: 15
  file: 0 # one that only the text search found

# Globs, in any letter case, on the name or URN of a tag or glossary term.
tier:
  points: 15
  labels: ["*tier1", "*tier[-_ .:]1", "*gold", "*critical", "*certified"]
sensitive: # on the asset or on a changed column
  points: 10
  labels: ["*pii*", "*sensitive*", "*confidential*", "*gdpr*"]

usage:
  points: 10
  queries: 10 # at least this many in the latest usage record

assertions: 5 # an assertion on the asset is affected too
no_owner: 5
per_hop: -3 # for each step beyond the first

breadth: # added to the worst asset's score to give the incident's
  per_asset: 1
  most: 15

decision: # by the risk that remains once the patches are merged
  review_from: 25
  block_from: 60
