"""The suggester against an endpoint that answers well, badly or not at all."""

import subprocess
import sys
import time

import pytest

from cascade_action.config.settings import Config
from cascade_action.language_model import allowance, patches, saved_answers, suggester
from cascade_action.model.patch import Leftover
from tests.support.language_model import SILENCE, TRICKLE, Reply, edit

SQL = "select\n    id,\n    user_id\nfrom orders\n"
RIGHT = edit("user_id", "customer_id as user_id")
REPAIRED = SQL.replace("user_id", "customer_id as user_id")
KEY = "sk-stand-in-7c1d"


@pytest.fixture
def start(model, tmp_path):
    def start(sync_seconds=300, **block):
        suggest = suggester(Config(state_dir=tmp_path, sync_seconds=sync_seconds, language_model=model.block | block))
        return lambda text=SQL, line=3: suggest("orders.sql", text, Leftover("orders.sql", line, "user_id is gone"))

    return start


def test_a_key_in_the_environment_does_not_turn_it_on():
    program = (
        "import sys; from cascade_action.config.settings import Config;"
        "from cascade_action.language_model import suggester;"
        "assert suggester(Config()) is None; assert not {'requests', 'sqlglot'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], env={"OPENAI_API_KEY": KEY}, check=True)


def test_the_endpoint_gets_the_file_the_problem_and_the_configured_key(model, start):
    model.say(RIGHT)
    assert start(api_key=KEY)() == REPAIRED
    (request,) = model.requests
    assert request.question == f"File: orders.sql\nProblem on line 3: user_id is gone\n\n{SQL}"
    assert (request.body["model"], request.headers["Authorization"]) == ("stand-in", f"Bearer {KEY}")


def test_no_other_secret_is_sent(model, start, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password made-up")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    start()()
    assert "Authorization" not in model.requests[0].headers


@pytest.mark.parametrize(
    "wrapping", ["```json\n@\n```", "Here you are: @ Good luck!", '<think>Perhaps {"edits": []}?</think>\n@']
)
def test_what_models_put_around_an_answer_is_ignored(model, start, wrapping):
    model.say(wrapping.replace("@", '{"edits": [{"find": "user_id", "replace": "customer_id as user_id"}]}'))
    assert start()() == REPAIRED


def test_line_endings_stay(model, start):
    model.say(edit("id,\n    user_id", "id,\n    customer_id as user_id"))
    assert start()(SQL.replace("\n", "\r\n")) == REPAIRED.replace("\n", "\r\n")


def test_an_answer_outlives_the_process_and_the_model_s_mood(model, start):
    model.say(RIGHT, edit("user_id", "null as user_id"))
    assert [start()(), start()(), len(model.requests)] == [REPAIRED, REPAIRED, 1]


def test_another_file_or_model_is_another_question(model, start):
    model.say(RIGHT)
    assert [start()(), start()(SQL + "\n"), start(model="larger")()] == [REPAIRED, REPAIRED + "\n", REPAIRED]
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    "answer",
    [
        "I would rather not.",
        '{"edits": [{"find": "user_id", "repl',
        '{"edits": [{"find": "user_id", "replace": "\\ud800"}]}',
        pytest.param('{"a":' * 50_000, id="deep"),
        pytest.param("x" * 2_000_000, id="long"),
        {"edits": "all of them"},
        {"edits": [{"find": "user_id"}]},
        edit("account_id", "customer_id"),
        edit("id", "key"),
        edit("", "-- hello"),
        Reply(body=b'{"choices": [{"message": {"content": null}}]}'),
        Reply(400),
    ],
)
def test_nonsense_is_logged_and_not_paid_for_twice(model, start, caplog, answer):
    model.say(answer, RIGHT)
    suggest = start()
    assert [suggest(), start()(), len(model.requests)] == [None, None, 1]
    assert "orders.sql:3 is left to a person" in caplog.text
    assert suggest(line=4) == REPAIRED


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (SILENCE, "did not answer within 1.5 seconds"),
        (TRICKLE, "did not answer within 1.5 seconds"),
        (Reply(401, f"Incorrect key {KEY}".encode()), "HTTP 401; check `api_key`"),
        (Reply(429), "HTTP 429"),
        (Reply(307, headers={"Location": "/v1/chat/completions"}), "HTTP 307"),
        (Reply(body=b"<html>Sign in</html>"), "not a chat completion"),
    ],
)
def test_a_failing_endpoint_is_left_alone_for_a_while(model, start, caplog, monkeypatch, failure, said):
    model.say(failure, RIGHT)
    suggest = start(api_key=KEY, timeout_seconds=1.5 if failure in (SILENCE, TRICKLE) else 30)
    assert [suggest(), suggest(), suggest(line=4), len(model.requests)] == [None, None, None, 1]
    assert said in caplog.text
    assert KEY not in caplog.text

    later = time.monotonic() + allowance.PAUSE
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert suggest() == REPAIRED


def test_a_url_that_is_none_is_logged(start, caplog):
    assert start(url="no address")() is None
    assert "check `url`" in caplog.text


def test_each_pass_gets_so_many_calls_and_remembered_answers_are_free(model, start, monkeypatch):
    model.say(RIGHT)
    suggest, lines = start(), range(allowance.CALLS + 5)
    assert [suggest(line=line) for line in lines] == [REPAIRED] * allowance.CALLS + [None] * 5

    next_pass = time.monotonic() + 300
    monkeypatch.setattr(time, "monotonic", lambda: next_pass)
    assert [suggest(line=line) for line in lines] == [REPAIRED] * len(lines)
    assert len(model.requests) == len(lines)


def test_saved_answers_are_bounded_and_those_in_use_stay(model, start, tmp_path, monkeypatch):
    monkeypatch.setattr(saved_answers, "KEPT", 3)
    model.say(RIGHT)
    suggest = start()
    for line in range(1, 7):
        suggest(line=0)
        suggest(line=line)
        time.sleep(0.02)  # the clock of file times is coarse
    assert (len(list((tmp_path / "language_model").iterdir())), len(model.requests)) == (3, 7)


def test_a_damaged_answer_is_asked_for_again(model, start, tmp_path):
    model.say(RIGHT)
    start()()
    (kept,) = (tmp_path / "language_model").iterdir()
    kept.write_bytes(b'{"te')
    assert (start()(), len(model.requests)) == (REPAIRED, 2)


def test_an_answer_that_cannot_be_kept_is_not_used(model, start, tmp_path, caplog):
    (tmp_path / "language_model").write_text("in the way")
    model.say(RIGHT)
    assert start()() is None
    assert "cannot be kept" in caplog.text


def test_a_long_file_is_not_sent(model, start):
    assert (start()(SQL + " " * patches.FILE_LIMIT), model.requests) == (None, [])
