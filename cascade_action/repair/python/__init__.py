"""The format of SQL in Python. `code/` works out which strings a program makes, and never imports or runs it."""
