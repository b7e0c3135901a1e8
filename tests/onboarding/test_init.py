from pathlib import Path

import pytest

from cascade_action.analysis.files import project_files, searched_files
from cascade_action.config import pipeline_file
from cascade_action.config.settings import Mode
from cascade_action.git.working_copy import WorkingCopy
from cascade_action.onboarding import delivery, framework
from tests.onboarding.pipelines import VARIABLES, cascade
from tests.support.remotes import git, write_files

PROJECT = {"dbt_project.yml": "name: shop\nprofile: shop\n", "models/orders.sql": "select 1"}
PROFILES = """
shop:
  target: dev
  outputs:
    dev: {type: duckdb, path: dev.duckdb}
    prod:
      type: snowflake
      database: "{{ env_var('DATABASE', 'WH') }}"
      schema: ANALYTICS
      password: hunter2
"""


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)


def checkout(files=PROJECT, url="https://github.com/acme/shop.git", branch="main"):
    git(".", "init", "-q", "--template=", "-b", branch)
    if url:
        git(".", "remote", "add", "origin", url)
    write_files(Path(), files)
    if files:
        git(".", "add", "-A")
        git(".", "commit", "-q", "-m", "Start")


def initialised():
    assert cascade("init").exit_code == 0
    return pipeline_file.load(Path("cascade.yaml"))


def test_outside_a_checkout_it_writes_a_safe_dry_run_without_repositories():
    pipeline = initialised()
    assert (pipeline.config.mode, pipeline.config.repos) == (Mode.DRY_RUN, ())
    assert list(delivery.hazards(framework.pipeline_config(pipeline), pipeline.block("options"))) == []


def test_it_says_why_git_cannot_read_a_checkout():
    checkout()
    Path(".git/config").write_text("[[[")
    assert "bad config line 1" in cascade("init").stderr


def test_it_guesses_from_the_production_target_and_copies_no_secret():
    files = {f"transform/{name}": text for name, text in (PROJECT | {"profiles.yml": PROFILES}).items()}
    checkout(files | {"transform/dbt_packages/utils/dbt_project.yml": ""}, "https://me:s3cret@github.com/acme/shop")
    [repo] = initialised().config.repos
    assert (repo.name, repo.url, repo.project_dir) == ("shop", "https://github.com/acme/shop", "transform")
    assert (repo.dialect, repo.datasets) == ("snowflake", ("wh.analytics.*", "wh.analytics_*"))
    assert not any(secret in Path("cascade.yaml").read_text() for secret in ("s3cret", "hunter2"))


@pytest.mark.parametrize(
    ("remote", "url", "api_url"),
    [
        ("git@github.com:acme/shop.git", "https://github.com/acme/shop.git", "https://api.github.com"),
        ("ssh://git@github.com/acme/shop", "https://github.com/acme/shop", "https://api.github.com"),
        ("git@github.acme.test:acme/shop", "https://github.acme.test/acme/shop", "https://github.acme.test/api/v3"),
        ("https://acme.ghe.com/acme/shop", "https://acme.ghe.com/acme/shop", "https://api.acme.ghe.com"),
        ("git@git.test:acme/shop.git", "git@git.test:acme/shop.git", None),
        ("git@github.com-work:acme/shop.git", "git@github.com-work:acme/shop.git", None),
    ],
)
def test_the_forge_follows_the_remote(remote, url, api_url):
    checkout(url=remote)
    [repo] = initialised().config.repos
    assert repo.url == url
    if api_url:
        assert (repo.forge.type, repo.forge.repository, repo.forge.api_url) == ("github", "acme/shop", api_url)
    else:
        assert repo.forge.type == "local"


@pytest.mark.parametrize(
    ("files", "dialect"),
    [
        ({"requirements.txt": "# dbt-redshift\ndbt-core\ndbt-bigquery==1.9\n".encode("utf-16")}, "bigquery"),
        ({".sqlfluff": "[sqlfluff]\ndialect = trino\n"}, "trino"),
        ({"requirements.txt": "dbt-bigquery\ndbt-duckdb\n"}, None),
        ({"profiles.yml": "shop: [unclosed"}, None),
        ({"profiles.yml": "shop: {outputs: {prod: {type: teradata}}}"}, None),
        ({"profiles.yml": "shop: {outputs: {prod: {type: oracle}}}"}, "oracle"),
        ({".sqlfluff": "[sqlfluff]\ndialect = tsql\n"}, "sqlserver"),
        ({"requirements.txt": "dbt-athena-community\n"}, "athena"),
        ({"requirements.txt": "dbt-databricks==1.9\ndbt-spark==1.9\n"}, "databricks"),
    ],
)
def test_a_dialect_is_guessed_only_from_a_clear_sign(files, dialect):
    checkout(PROJECT | files)
    assert initialised().config.repos[0].dialect == dialect


def test_each_project_is_a_repository_and_odd_names_stay_text(monkeypatch):
    folders = ("Données #1", "no")
    checkout({f"{folder}/dbt_project.yml": "" for folder in folders}, branch="1.10")
    monkeypatch.chdir("no")
    repos = initialised().config.repos
    assert [(repo.name, repo.project_dir) for repo in repos] == [("données-1", "Données #1"), ("no", "no")]
    assert repos[0].branch == "1.10"


def test_code_beside_a_dbt_project_gets_an_entry_that_leaves_the_project_alone():
    project = {
        "dbt [1]/dbt_project.yml": "name: shop\nmacro-paths: [../macros]\n",
        "dbt [1]/.sqlfluff": "dialect = duckdb",
    }
    dag = 'cursor.execute("select user_id from raw.orders")\n'
    checkout(project | {"macros/m.sql": "{% macro m() %}select 1 from t{% endmacro %}", "dags/load.py": dag})
    dbt, other = repos = initialised().config.repos
    assert (other.name, other.project_dir, other.dialect) == ("shop-other", ".", "duckdb")
    files = WorkingCopy(Path()).files("HEAD")
    assert list(project_files(files, other, repos)) == list(searched_files(files, other, repos)) == ["dags/load.py"]
    assert set(searched_files(files, dbt, repos)) == {*project, "macros/m.sql"}


def test_code_that_reads_no_table_gets_no_entry():
    migration = {"db/migration/V1__view.sql": "create view v as select 1 from t"}
    checkout({"dbt/dbt_project.yml": "name: shop", "scripts/lint.py": "print('clean')"} | migration)
    assert [repo.project_dir for repo in initialised().config.repos] == ["dbt"]


def test_a_new_repository_without_a_remote_is_its_own(tmp_path):
    checkout({}, url=None, branch="trunk")
    [repo] = initialised().config.repos
    assert (repo.url, repo.branch, repo.forge.type) == (str(tmp_path.resolve()), "trunk", "local")


def test_it_overwrites_nothing_and_can_add_the_workflow_later():
    checkout()
    write_files(Path(), {"deploy/prod.yml": "mine"})
    assert "exists already" in cascade("init", "-c", "deploy/prod.yml").stderr
    assert cascade("init", "-c", "deploy/prod.yml", "--workflow").exit_code == 0
    workflow = Path(".github/workflows/cascade.yml")
    assert "cascade check -c deploy/prod.yml" in workflow.read_text()

    workflow.write_text("mine")
    assert cascade("init", "--workflow").exit_code == 1
    assert workflow.read_text() == Path("deploy/prod.yml").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"), [(["--workflow"], "belongs in a checkout"), (["-c", "cascade.conf"], "with .yaml")]
)
def test_a_refusal_writes_nothing(arguments, message, tmp_path):
    assert message in cascade("init", *arguments).stderr
    assert not list(tmp_path.iterdir())
