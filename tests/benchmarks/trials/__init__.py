"""Renames sampled source columns of any dbt project, and has each patch of `cascade fix` judged by witnesses.

    python -m tests.benchmarks.trials path/to/project path/to/manifest.json --dialect snowflake \\
        --dbt-python path/to/dbt/bin/python --trials 15 --seed 0 --out results

The witnesses are dbt's manifest, dbt's compiler with sqlglot, and PyYAML. Nothing here imports Cascade, so a seed gives
the same trials for every release. dbt needs its adapter and a profile (DBT_PROFILES_DIR), but no installed packages,
and it opens no connection. No file of the project is changed.

What no witness can judge is listed as "to read". The exit code is 1 after a wrong patch, a silent miss or a crash.
"""
