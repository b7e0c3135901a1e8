"""What a folder holds: dbt packages, models, sources and macros. All of it is read on demand."""
