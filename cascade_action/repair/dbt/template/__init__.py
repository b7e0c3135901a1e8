"""Renders dbt's Jinja in a sandbox, through every branch, with no profile, package or warehouse at hand."""
