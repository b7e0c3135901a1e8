"""What the SQL frameworks share: SQL that is put together from pieces, beside code that is never run."""
