"""Measures rename detection on folders of PostgreSQL migrations, one folder for each project.

    python -m tests.benchmarks.detection path/to/migrations path/to/other/migrations --show

The files are run in the order of their versions, on a scratch server. A step is a table that lost a name and gained one
in one file. Cascade gets each step as a `schemaMetadata` event, and PostgreSQL's column numbers say what was renamed.
It needs PostgreSQL's `initdb`. The exit code is 1 if a certain rename is wrong.
"""
