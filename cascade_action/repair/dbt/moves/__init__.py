"""Makes a dbt project's sources follow moved tables."""
