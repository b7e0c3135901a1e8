"""The format of dbt projects."""
