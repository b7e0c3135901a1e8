"""CODEOWNERS as each forge documents it."""

import pytest

from cascade_action.config.settings import RepoConfig
from cascade_action.impact.code_owners import CodeOwners, lookup

GITHUB = r"""# everyone
*                @all
*.yml            @yaml docs@example.com  # not @them
/models/         @acme/data
docs/*           @docs
macros/          @jinja
**/logs          @ops
/models/free
/deep/**/a.sql   @deep
/all/**          @below
my\ files/       @spaced
"""
GITLAB = r"""* @admin
!*.lock
/special.lock @never

[Data][2] @acme/data/core
models/
staging/a.sql @ada me@example.com stray
!/models/generated/

^[Docs] @docs
*.md
/top/** @@maintainer
\#odd[0-9].sql @odd
name @file

[DATA]
/models/late.sql @late
"""
GITEA = r""".*\\.sql @sql  # a comment
models/.* @acme/data ada
!(models|macros)/.* @rest
/my\ file @spaced
"""


def owners(text, path, forge="github", place="CODEOWNERS", **settings):
    hosted = {} if forge == "local" else {"repository": "a/b", "token": "t", "api_url": "http://127.0.0.1"}
    repo = RepoConfig(name="shop", url="shop.git", forge={"type": forge, **hosted}, **settings)
    files = text if isinstance(text, dict) else {place: text if isinstance(text, bytes) else text.encode()}
    return " ".join(CodeOwners(files, repo).of([path])[path])


@pytest.fixture(autouse=True)
def _nothing_was_warned_of():
    lookup._warn_once.cache_clear()


@pytest.mark.parametrize(
    ("forge", "text", "expected"),
    [
        (
            "github",
            GITHUB,
            {
                "a.sql": "@all",
                "a/b.yml": "@yaml docs@example.com",
                "models/a/b.yml": "@acme/data",
                "other/models/a.sql": "@all",
                "Models/a.sql": "@all",
                "docs/a.md": "@docs",
                "docs/a/b.md": "@all",
                "other/docs/a.md": "@all",
                "a/macros/b/c.sql": "@jinja",
                "macros": "@all",
                "a/logs/b": "@ops",
                "models/free/a.sql": "",
                "deep/a.sql": "@deep",
                "deep/b/c/a.sql": "@deep",
                "all/a/b": "@below",
                "my files/a": "@spaced",
            },
        ),
        (
            "gitlab",
            GITLAB,
            {
                "special.lock": "",
                "a/models/b.sql": "@admin @acme/data/core",
                "models/staging/a.sql": "@admin @ada me@example.com",
                "models/generated/a.md": "@admin @docs",
                "models/late.sql": "@admin @late",
                "top/a": "@admin @@maintainer",
                "top/a/b": "@admin",
                "#odd1.sql": "@admin @odd",
                "a/name": "@admin @file",
                "name/a": "@admin",
            },
        ),
        (
            "gitea",
            GITEA,
            {
                "models/a.sql": "@sql @acme/data @ada",
                "macros/a_sql": "",
                "a/models/b": "@rest",
                "my file": "@rest @spaced",
                "caf\udce9.sql": "@sql @rest",
            },
        ),
    ],
    ids=["github", "gitlab", "gitea"],
)
def test_each_forge_has_its_own_syntax(forge, text, expected, caplog):
    assert {path: owners(text, path, forge) for path in expected} == expected
    assert not caplog.messages


def test_the_first_of_the_forges_places_counts():
    files = {".github/CODEOWNERS": b"* @hub", ".gitlab/CODEOWNERS": b"* @lab", ".gitea/CODEOWNERS": b".* @tea"}
    forges = ("github", "gitlab", "gitea", "local")
    assert [owners(files, "a", forge) for forge in forges] == ["@hub", "@lab", "@tea", "@hub"]
    files["docs/CODEOWNERS"] = b"a @docs"
    assert [owners(files, "a", forge) for forge in forges] == ["@hub", "@docs", "@docs", "@hub"]
    assert owners(".* @tea", "a", "local", place=".forgejo/CODEOWNERS") == "@tea"


def test_patterns_start_at_the_root_whatever_the_project_dir():
    text = "/models/ @wrong\n/dbt/models/ @data\n/shared/ @shared\n"
    assert [owners(text, path, project_dir="dbt") for path in ("models/a", "../shared/a")] == ["@data", "@shared"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_may_be_saved_in_any_way(encoding):
    assert owners("*.sql\t@ada \r\n# café\r\n".encode(encoding), "a.sql") == "@ada"


@pytest.mark.parametrize(
    ("forge", "line"),
    [
        *(("github", line) for line in ("!a @b", "[a] @b", "a b", "a @@b", "/ @b", "\\", "a" * 2000)),
        *(("gitea", line) for line in ("a", "(a @b", "(?!b)a @b", "((a?){30}){30} @b")),
        ("gitlab", "! @b"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_line_is_skipped_with_one_warning(forge, line, caplog):
    assert [owners(f"a @ada\n{line}\n", "a", forge) for _ in range(2)] == ["@ada", "@ada"]
    [warning] = caplog.messages
    assert warning.startswith("CODEOWNERS in shop has a line 2 that is skipped: ")


@pytest.mark.parametrize(
    ("forge", "pattern"), [("github", "*a" * 40 + "b"), ("gitlab", "**/a*/" * 40 + "b"), ("gitea", "(.*a|.+)+b")]
)
def test_no_pattern_backtracks(forge, pattern):
    assert owners(f"{pattern} @ada", "aa/" * 60 + "a" * 200, forge) == ""


def test_a_file_that_takes_too_long_gives_no_owners(monkeypatch, caplog):
    monkeypatch.setattr(lookup, "_SECONDS", -1)
    assert owners("* @ada", "a") == ""
    assert "gives no owners" in caplog.text
