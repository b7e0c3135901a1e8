"""Python that reads a table by its name and with no SQL: a DataFrame, or a source of Feast.

reads, queries     the calls that do so, each as `select * from NAME`, by which the engine tells the table and moves it
usage, arguments   what becomes of a frame's column
writes             whether a frame goes back into its table
bridges, feast     the edits for a change to columns
proof              their check, on syntax trees
readers            all of it for one folder
"""
