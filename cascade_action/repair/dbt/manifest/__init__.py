"""What `dbt parse` learns of a project, worked out for only the nodes that are asked about."""
