"""Dataform: its `.sqlx` files. Their JavaScript is read as far as it is only text, and is never run."""
