"""Renames sampled input columns of any dbt-duckdb project, applies `cascade fix`, and compares what dbt then builds.

    python -m tests.benchmarks.built path/to/project --database wh.duckdb --dbt path/to/dbt --trials 15 --out results

The project's profiles.yml stands beside the DuckDB file, names it by a relative path and has `settings: {threads: 1}`.
Its packages are installed, and its sources and seeds are loaded. All work is done on a copy. It is built twice first,
and columns that differ then are not compared. Cascade gets a catalog, and a checkout without `dbt_packages`.

The exit code is 1 after a wrong patch, a silent miss or a crash.
"""
