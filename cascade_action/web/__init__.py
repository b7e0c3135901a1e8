"""The review page: read-only, drawn on the server, with no script and nothing from another host."""
