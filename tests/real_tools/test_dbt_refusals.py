"""A slice of `tests/benchmarks/refusals`: the check's verdicts beside `dbt build` on PostgreSQL."""

from tests.benchmarks.refusals.__main__ import INVENTED, MISSED, trials
from tests.end_to_end.programs import installed


def test_no_pass_where_dbt_fails_and_no_refusal_where_it_builds():
    done = list(trials(installed("dbt", "python"), count=8, seed="1"))
    assert [str(trial) for trial in done if trial.outcome in (MISSED, INVENTED)] == []
    assert {"dbt fails: fail", "dbt builds: pass"} <= {trial.outcome for trial in done}
