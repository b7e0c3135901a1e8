"""SQL with Jinja, variables and holes, as scripts and the strings of other languages have it. Any format may use it."""
