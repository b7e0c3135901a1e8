"""What a folder holds: dbt packages, models, sources and macros, or plain SQL. All of it is read on demand."""
