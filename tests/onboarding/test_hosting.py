"""The forge that `cascade init` finds for a remote, and what it writes for each."""

from pathlib import Path

import pytest

from cascade_action.config import pipeline_file
from cascade_action.onboarding.hosting import Hosting, guess_hosting
from tests.onboarding.pipelines import VARIABLES, cascade
from tests.support.remotes import git

SHOP, DEEP = "acme/shop", "acme/data/shop"


@pytest.mark.parametrize(
    ("remote", "told", "expected"),
    [
        (f"git@GitLab.com:{DEEP}.git", {}, ("gitlab", DEEP, f"https://gitlab.com/{DEEP}.git", None)),
        (f"ssh://git@altssh.gitlab.com:443/{SHOP}", {}, ("gitlab", SHOP, f"https://gitlab.com/{SHOP}", None)),
        (f"git@gitlab.com-work:{SHOP}", {}, None),
        (f"git@gitlab.com-work:{SHOP}", {"forge": "gitlab"}, ("gitlab", SHOP, f"https://gitlab.com/{SHOP}", None)),
        (f"http://gitlab.test:8929/{DEEP}/", {}, ("gitlab", DEEP, ..., "http://gitlab.test:8929/api/v4")),
        (f"https://git.test/{DEEP}", {"forge": "gitlab"}, ("gitlab", DEEP, ..., "https://git.test/api/v4")),
        (
            f"https://git.test/lab/{DEEP}.git",
            {"api_url": "https://git.test/lab/api/v4/"},
            ("gitlab", DEEP, ..., "https://git.test/lab/api/v4"),
        ),
        (
            f"ssh://git@ssh.git.test:2222/{DEEP}",
            {"api_url": "https://git.test/acme/api/v4"},
            ("gitlab", DEEP, f"https://git.test/acme/{DEEP}", "https://git.test/acme/api/v4"),
        ),
        (f"https://codeberg.org/{SHOP}", {}, ("gitea", SHOP, ..., "https://codeberg.org/api/v1")),
        (f"https://gitea.com/{SHOP}", {}, ("gitea", SHOP, ..., "https://gitea.com/api/v1")),
        (f"https://git.test/tea/{SHOP}", {"forge": "gitea"}, ("gitea", SHOP, ..., "https://git.test/tea/api/v1")),
        (f"https://git.test/{SHOP}", {"forge": "github"}, ("github", SHOP, ..., "https://git.test/api/v3")),
        (f"https://github.com/{SHOP}", {"forge": "local"}, None),
        (f"https://github.com/{DEEP}", {}, None),
        (f"https://git.test/{SHOP}", {}, None),
    ],
)
def test_a_remote_leads_to_its_forge(remote, told, expected):
    hosting = expected and Hosting(*(remote if field is ... else field for field in expected))
    assert guess_hosting(remote, **told) == hosting


def checkout(url):
    git(".", "init", "-q", "--template=", "-b", "main")
    git(".", "remote", "add", "origin", url)


@pytest.mark.parametrize("forge", ["github", "gitlab", "gitea"])
def test_the_pipeline_asks_on_the_forge_with_that_forges_token(forge, monkeypatch):
    variable = f"{forge.upper()}_TOKEN"
    for name, value in (VARIABLES | {variable: "its-own"}).items():
        monkeypatch.setenv(name, value)
    checkout(f"git@git.test:{SHOP}.git")
    assert variable in cascade("init", "--forge", forge).stdout
    config = pipeline_file.load(Path("cascade.yaml")).config
    found = config.repos[0].forge
    assert (found.type, found.repository, found.token.get_secret_value()) == (forge, SHOP, "its-own")
    assert (config.questions, found.issue) == ("pull_request", True)


def test_gitlab_gets_a_ci_file_to_include():
    checkout(f"https://gitlab.test/{DEEP}")
    assert "Include it in .gitlab-ci.yml" in cascade("init", "--workflow", "-c", "deploy/prod.yml").stdout
    text = Path(".gitlab/cascade.yml").read_text()
    assert ("cascade check -c deploy/prod.yml" in text, "- local: .gitlab/cascade.yml" in text) == (True, True)


@pytest.mark.parametrize(
    ("remote", "arguments", "message"),
    [
        (f"https://gitea.test/{SHOP}", ["--workflow"], "have your CI run `cascade check --pr NUMBER`"),
        ("/srv/shop.git", ["--forge", "gitlab"], "is no repository on a gitlab server"),
        ("https://git.test/shop", ["--forge", "gitea"], "is no repository on a gitea server"),
        (f"https://git.test/{SHOP}", ["--api-url", "https://git.test"], "does not end with"),
        (f"https://git.test/{SHOP}", ["--forge", "gitlab", "--api-url", "git.test/api/v4"], "must look like"),
        (f"https://git.test/{SHOP}", ["--api-url", "https://me:s3cret@git.test/api/v4"], "must look like"),
        (None, ["--forge", "gitlab"], "describe a checkout's remote"),
    ],
)
def test_what_does_not_fit_is_refused_and_nothing_is_written(remote, arguments, message):
    if remote:
        checkout(remote)
    assert message in cascade("init", *arguments).stderr
    assert {path.name for path in Path().iterdir()} <= {".git"}
