"""Jupyter's and Databricks' notebooks. Each is read as one module of Python, in which SQL cells are strings.

cells, jupyter, databricks    a file's cells, and where each character of them is written
magics, code                  which language a cell is in, and the module
sources                       notebooks among a folder's Python files, and `%run`
builders                      the notebooks that create tables
session, model, format        what earlier cells have chosen, a query, and the `Format`
"""
