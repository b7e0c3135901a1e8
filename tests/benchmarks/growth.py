"""Measures a job and ten times that job, and a pass in which nothing moved: python -m tests.benchmarks.growth

Each measurement is made in a new process, after a small repair that loads the libraries. Time is processor time, that
of git included. Reads are calls to the catalog, and entities are all that those asked about or listed.
"""

import argparse
import multiprocessing
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cascade_action.util import garbage
from tests.support.company import BEFORE, DROPPED, RENAMED
from tests.support.generated import GeneratedCompany, RunningCascade


class Cost(NamedTuple):
    seconds: float
    reads: int
    entities: int
    written_bytes: int
    journal_bytes: int


def names(number):
    return [f"t{each}" for each in range(number)]


def changing(tables, columns, hour=0):
    return partial(RunningCascade.change, tables=tables, columns=columns, hour=hour)


def added_columns(company, size):
    """A column is added to 100 tables."""
    company.add_repo("shop", ["orders"])
    return changing(names(100 * size), f"{BEFORE} loaded_at:timestamp")


def renamed_tables(company, size):
    """A column is renamed in 30 tables."""
    company.add_repo("shop", names(30 * size))
    return changing(names(30 * size), RENAMED)


def united_tables(company, size):
    """A column is renamed in 30 tables, whose models one mart unites."""
    tables = names(30 * size)
    mart = "\nunion all\n".join(f"select user_id from {{{{ ref('stg_{table}') }}}}" for table in tables)
    company.add_repo("shop", tables, mart=mart)
    company.add_dataset("shop.mart", "user_id:int", [f"shop.stg_{table}" for table in tables], "user_id")
    return changing(tables, RENAMED)


def repositories(company, size):
    """A column that 3 repositories read is dropped."""
    for name in names(3 * size):
        company.add_repo(name, ["orders"])
    return changing(["orders"], DROPPED)


def wide_table(company, size):
    """A column is renamed in a table of 500 columns under `select *`."""
    more = "".join(f" {name}" for name in names(500 * size))
    company.columns += more
    company.add_repo("shop", ["orders"], everything="select * from {{ source('shop', 'orders') }}\n")
    return changing(["orders"], RENAMED + more)


def large_catalog(company, size):
    """A column is renamed in 30 tables of a catalog of 10,000, whose file is read within the time."""
    for name in names(10_000 * size):
        company.add_dataset(f"other.other_{name}", "id:int", ["other.base"], "id")
    return renamed_tables(company, 1)


def long_history(company, size):
    """A column is renamed in 30 tables, after 300 harmless incidents on others."""
    job, others = renamed_tables(company, 1), [f"other_{name}" for name in names(300 * size)]
    with company.running() as cascade:
        cascade.change(others, DROPPED)
        cascade.sync(hour=1)  # their second look
    return partial(job, hour=2)


def spread_tables(company, size):
    """A column is renamed in 10 tables of each of 10 repositories."""
    tables = names(100 * size)
    for number in range(10):
        company.add_repo(f"r{number}", tables[number::10])
    return changing(tables, RENAMED)


JOBS = (added_columns, renamed_tables, united_tables, repositories, wide_table, large_catalog, long_history)


def processor_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def measure(company, job):
    garbage.collect_for_daemon()
    with tempfile.TemporaryDirectory() as scratch:
        small = GeneratedCompany(Path(scratch))
        small.add_repo("shop", ["orders"])
        with small.running() as cascade:
            cascade.change(["orders"], RENAMED)
    with company.running() as cascade:
        started = processor_seconds()
        job(cascade)
        seconds, catalog = processor_seconds() - started, cascade.catalog
        states = {incident.state.value for incident in cascade.reconciler.journal.incidents()}
    assert states, "there is no incident"
    assert states <= {"harmless", "proposed"}, states
    return Cost(seconds, catalog.reads, catalog.entities, catalog.written, company.journal_bytes)


def costs(prepare, size, *later_jobs):
    """The cost of the job, and of each later one in the same company."""
    with tempfile.TemporaryDirectory() as scratch:
        company = GeneratedCompany(Path(scratch))
        jobs = [prepare(company, size), *later_jobs]
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
            return list(pool.map(partial(measure, company), jobs))


def report(title, first, second):
    print(title)
    for name, one, other in zip(Cost._fields, first, second, strict=True):
        digits, ratio = 2 if name == "seconds" else 0, f"x{other / one:.2f}" if one else ""
        print(f"  {name:<14}{one:>12,.{digits}f}{other:>14,.{digits}f}  {ratio}", flush=True)


def main():
    jobs = {job.__name__: job for job in JOBS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*jobs, "quiet"], default=[*jobs, "quiet"])
    parser.add_argument("--size", type=int, default=1, help="multiplies every job")
    options = parser.parse_args()
    for name in options.only:
        if name == "quiet":
            first, quiet = costs(spread_tables, options.size, partial(RunningCascade.sync, hour=1))
            report(f"quiet: {spread_tables.__doc__} Then a pass in which nothing moved:", first, quiet)
        else:
            (small,), (large,) = (costs(jobs[name], options.size * times) for times in (1, 10))
            report(f"{name}: {jobs[name].__doc__} Then ten times as many:", small, large)


if __name__ == "__main__":
    main()
