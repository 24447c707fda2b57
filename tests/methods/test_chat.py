"""`--method chat`, against a mock server."""

import os
import signal
import subprocess
import sys
import threading
from base64 import b64encode
from pathlib import Path
from types import SimpleNamespace

import pytest
from chat_mock import by_question, completion, failure, free_port, mock_server, question
from hypothesis import given
from hypothesis import strategies as st

import ncdb
from ncdb.api.demo import SAMPLE_FOLDER
from ncdb.inputs.records import TARGETS
from ncdb.methods.chat.answers import read_answer

CORPUS, RATINGS = SAMPLE_FOLDER / "sentences.tsv", SAMPLE_FOLDER / "ratings.tsv"
KEY = "sk-Zq81/xWv7Ku52Jd"
USES = """compound,sentence,decade,compound_rating
red flag,He waved a red flag at the train.,1900,5
red flag,The red flag hung from the pole.,1900,4
red flag,Her silence was a red flag to us.,2000,1
"""


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("NCDB_API_KEY", raising=False)
    Path("uses.csv").write_text(USES)
    with mock_server() as server:
        yield server


@pytest.fixture
def score(server, cli):
    """Score "flea market" from its words, with any further arguments."""
    return lambda *more: cli("score", *server.flags, "--format", "csv", "flea market", *more)


@pytest.fixture
def waits(monkeypatch):
    """The client's pauses between attempts, which take no time."""
    import time

    waits = []
    monkeypatch.setattr("openai._base_client.time", SimpleNamespace(**vars(time) | {"sleep": waits.append}))
    return waits


def read(reply):
    return read_answer(reply[1], "tiny")


def in_turn(*replies):
    """Give these replies first, and then the usual ones."""
    pending = list(replies)
    return lambda body: pending.pop(0) if pending else by_question(body)


def n_shown(server):
    return sorted(question(body).count("Sentence:") for body in server.bodies)


def all_written():
    return b"".join(path.name.encode() + path.read_bytes() for path in Path().rglob("*") if path.is_file())


@given(
    st.dictionaries(
        st.sampled_from([*"0123456", " 4", "▁2", "10", "The", "٣"]), st.floats(1e-9, 1), min_size=1
    )
)
def test_the_score_is_the_weighted_mean_of_the_digits(chances):
    values = {str(digit): digit for digit in range(6)} | {" 4": 4, "▁2": 2}
    digits = [(values[token], chance) for token, chance in chances.items() if token in values]
    expected = sum(d * c for d, c in digits) / sum(c for _, c in digits) if digits else None
    assert read(completion(chances)).score == pytest.approx(expected)


def test_only_the_20_likeliest_count_and_a_leading_space_is_passed_over():
    assert read(completion({f"w{n}": 0.04 for n in range(20)} | {"5": 0.01})).score is None
    reply = completion({"2": 0.5, "3": 0.5})
    reply[1]["choices"][0]["logprobs"]["content"].insert(0, {"token": "▁", "top_logprobs": []})
    assert read(reply).score == 2.5


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        " **4**/5": 4,
        "On a scale from 0 to 5, a 2.": 2,
        "0\n\nIt has 2 words": 0,
        "<think>1 or 2</think>\n3": 3,
        "On a scale from 0 to 5, I": None,
        "2 or 3": None,
        "10": None,
        "4.5": None,
        "": None,
    }.items(),
)
def test_a_digit_is_read_from_text_only_where_it_is_plain(text, expected):
    assert read(completion(text=text)).score == expected


def test_words_alone_take_a_request_for_each_target(server, score):
    scores = {"whole of": "1", 'word "flea"': "0", 'word "market"': "4"}
    server.reply = lambda body: completion({scores[key]: 1 for key in scores if key in question(body)})
    result = score()
    [row] = result.rows
    assert [float(row[f"{target}_score"]) for target in TARGETS] == [1, 4, 0]
    assert (row["method"], n_shown(server)) == ("chat:tiny", [0, 0, 0])
    assert "Sending 3 requests" in result.err
    assert (
        server.bodies[0].items() >= {"model": "tiny", "top_logprobs": 20, "reasoning_effort": "none"}.items()
    )


def test_a_corpus_adds_five_sentences_and_no_requests_even_for_a_warehouse(server, score):
    [row] = score("--corpus", CORPUS, "--db", "w.duckdb", "--explain").rows
    assert (row["n_sentences"], row["warning"], n_shown(server)) == ("5", "", [5, 5, 5])
    with ncdb.connect("w.duckdb") as connection:
        query = "select method, score from method_scores where target = 'compound'"
        assert connection.sql(query).fetchall() == [
            ("chat:tiny", pytest.approx(float(row["compound_score"])))
        ]


def test_the_prompt_names_the_language_and_cuts_a_long_cell(server):
    text = "Wort " * 500 + "Frühstück mit {head}"
    ncdb.score("Früh+stück", sentences=[text], language="de", method="chat", server=server.url, model="tiny")
    asked = question(server.bodies[0])
    assert ("German" in asked, "Frühstück mit {head}" in asked, len(asked) < 600) == (True, True, True)


def test_groups_are_asked_about_one_by_one(server, cli):
    flags = ["--corpus", "uses.csv", "--group-by", "decade", "--db", "w.duckdb", "--format", "csv"]
    rows = cli("score", "red flag", *server.flags, *flags).rows
    assert [(row["group_name"], row["n_sentences"]) for row in rows] == [("1900", "2"), ("2000", "1")]
    assert cli("methods", *server.flags, "--no-encode", "--db", "w.duckdb").code == 0
    assert n_shown(server) == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert cli("compare", "1900", "2000", "--groups", "--db", "w.duckdb").code == 0


def test_single_sentences_are_counted_once_for_the_whole_job(server, cli, monkeypatch):
    monkeypatch.setattr("ncdb.methods.results.by_sentence._USES_PER_BATCH", 2)
    server.reply = lambda body: completion({"No": 1}) if "silence" in question(body) else by_question(body)
    result = cli("score", *server.flags, "--corpus", "uses.csv", "--per-sentence", "--format", "csv")
    assert [row["reason"] for row in result.rows] == ["", "", "the method gave no score"]
    assert len({row["compound_score"] for row in result.rows}) == 3
    assert (n_shown(server), result.err.count("Sending"), "Sending 9 " in result.err) == ([1] * 9, 1, True)


@pytest.mark.slow
def test_methods_asks_about_each_rated_sentence(server, cli, tiny_model):
    ncdb.load(ratings="uses.csv", model=tiny_model, db="w.duckdb", language="en")
    board = cli("methods", *server.flags, "--no-encode", "--db", "w.duckdb", "--format", "csv").rows
    assert [row["n_sentences"] for row in board if row["method"] == "chat:tiny"] == ["3"]
    assert n_shown(server) == [1] * 9
    kept = cli("methods", "--method", "paper", "--no-encode", "--db", "w.duckdb")
    assert 'has the method "paper" from `ncdb load`' in kept.err


@pytest.mark.slow
def test_methods_takes_a_fitted_file_beside_it(server):
    fitted = Path(__file__).parents[1] / "releases" / "2" / "method.json"
    chat = {"server": server.url, "model": "tiny", "db": "w.duckdb"}
    ncdb.score("red flag", "uses.csv", method="chat", **chat)
    ncdb.leaderboard(method=[fitted, "chat"], no_encode=True, **chat)
    with ncdb.connect("w.duckdb") as connection:
        methods = connection.sql("select method, is_default from method_sources order by 1").fetchall()
    assert methods == [("chat:tiny", True), ("method", False)]


def test_find_scores_with_it(server):
    found = ncdb.find(CORPUS, score=True, top=4, method="chat", server=server.url, model="tiny")
    assert (found["compound_score"].null_count, len(found), len(server.bodies)) == (0, 4, 12)


def test_the_leaderboard_ranks_it_and_says_that_what_it_has_seen_is_unknown(server, cli):
    ratings = dict(line.split("\t")[::3] for line in RATINGS.read_text().splitlines()[1:])
    shares = {name: (float(rating) + 0.1) / 5.2 for name, rating in ratings.items()}
    server.reply = lambda body: next(
        completion({"5": share, "0": 1 - share}) for name, share in shares.items() if name in question(body)
    )
    db = ["--db", "w.duckdb"]
    assert cli("score", *server.flags, "--compounds", RATINGS, "--out", "chat.csv").code == 0
    assert cli("ratings", RATINGS, *db).code == 0
    Path("mine.csv").write_text("compound,score\n" + "".join(f"{name},{len(name)}\n" for name in ratings))
    Path("idea.sql").write_text(
        "select compound, -score score from method_scores where method = 'chat:tiny' and target = 'compound'"
    )
    added = ["--add", "mine=mine.csv", "--add", "file=chat.csv", "--add", "idea=idea.sql"]
    shown = cli("methods", *server.flags, "--no-encode", *added, *db)
    assert ("unknown" in shown.out, "may have been seen by chat:tiny" in shown.err) == (
        True,
        True,
    )
    board = [
        row
        for row in ncdb.leaderboard(db="w.duckdb", no_encode=True).to_pylist()
        if row["target"] == "compound"
    ]
    assert [(row["method"], row["has_seen_ratings"], row["against"]) for row in board] == [
        (name, False if name == "mine" else None, "chat:tiny")
        for name in ("chat:tiny", "file", "mine", "idea")
    ]
    assert "may have been seen by words:chat:tiny" in cli("compare", "chat:tiny", "mine", *db).err
    assert "<td>unknown</td>" in ncdb.report(db="w.duckdb", out="report").read_text()
    assert len(server.bodies) == 3 * len(ratings)


def test_without_a_digit_there_is_no_score_and_a_note(server, score):
    server.reply = lambda body: completion({"The": 0.8, "7": 0.1, "\ud83d": 0.1}, text="The 4")
    result = score("--corpus", CORPUS, "--db", "w.duckdb")
    assert [(row["compound_score"], row["warning"]) for row in result.rows] == [
        ("", "the method gave no score")
    ]
    assert ("No digit from 0 to 5" in result.err, "is no sentence" in result.err) == (True, False)


@pytest.mark.parametrize("refuses", [False, True])
def test_without_logprobs_the_text_is_read_and_that_is_said_once(server, score, refuses):
    refusal = failure(403, "You may not request logprobs.")
    server.reply = lambda body: (
        refusal if refuses and "logprobs" in str(body) else completion(text="Rating: 4")
    )
    for result in (score(), score()):
        assert (float(result.rows[0]["head_score"]), result.err.count("read from the text")) == (4, 1)
    assert len(server.bodies) == 3 + refuses


def test_a_lack_of_logprobs_is_told_at_the_first_answer(server, score):
    server.reply = in_turn(completion(text="4"), failure(401))
    result = score("--parallel", 1)
    assert (result.code, "read from the text" in result.err) == (1, True)


@pytest.mark.parametrize(
    "reply",
    [
        completion({"<think>": 0.99, "1": 0.01}, text="<think>\nOkay, 2 words"),
        completion({"Okay": 0.9, "1": 0.1}, text="", reasoning="Okay"),
        completion(text=None, finish_reason="length"),
    ],
)
def test_thinking_that_stays_on_is_explained_and_not_kept(server, score, reply):
    server.reply = in_turn(reply)
    result = score()
    assert (result.code, "thinks before it answers" in result.err, len(server.bodies)) == (1, True, 1)
    assert (score().code, len(server.bodies)) == (0, 4)


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        (["reasoning_effort", "chat_template_kwargs"], "Invalid argument."),
        (["reasoning_effort"], "Unknown parameter: {}"),
        (["max_tokens", "temperature", "chat_template_kwargs"], "Unsupported parameter: {}"),
    ],
)
def test_settings_that_the_server_refuses_are_left_out(server, score, refused, message):
    server.reply = lambda body: next(
        (failure(400, message.format(key)) for key in refused if key in body), by_question(body)
    )
    assert score().rows[0]["head_score"]
    assert len(server.bodies) == 3 + len(refused)
    lost = server.bodies[0].keys() - server.bodies[-1].keys()
    assert (lost, "max_completion_tokens" in server.bodies[-1]) == (set(refused), "max_tokens" in refused)


def test_one_refused_text_does_not_stop_the_job(server, score):
    server.reply = in_turn(failure(400, "This exceeds the maximum context length."))
    result = score()
    assert [bool(result.rows[0][f"{target}_score"]) for target in TARGETS] == [False, True, True]
    assert "refused the text" in result.err


def test_own_prompts(server, score):
    Path("own.txt").write_text('Is "tea cup" literal?\n[assistant] 5\nIs "{compound}" literal? {"a": 1}')
    [row] = score("--prompt", "own.txt").rows
    assert (bool(row["compound_score"]), row["head_score"]) == (True, "")
    assert [(one["role"], one["content"]) for body in server.bodies for one in body["messages"]] == [
        ("user", 'Is "tea cup" literal?'),
        ("assistant", "5"),
        ("user", 'Is "flea market" literal? {"a": 1}'),
    ]
    Path("own.txt").write_text("Be strict.")
    assert score("--prompt", "own.txt").rows[0]["head_score"]
    assert question(server.bodies[-1]).startswith("Be strict.\n\nEnglish compound: flea market\nHow")


@pytest.mark.parametrize("text", ["", "{compund}", "In {language}?", "{compound}\n[assistant] 3", None])
def test_a_bad_prompt_is_refused_before_any_request(server, score, text):
    if text is not None:
        Path("own.txt").write_text(text)
    result = score("--prompt", "own.txt")
    assert (result.code, "own.txt" in result.err, server.bodies) == (1, True, [])


def test_the_prompts_examples_are_in_no_rating_set(data):
    from ncdb.methods.chat.prompt import SHIPPED

    examples = {
        line.partition(": ")[2] for line in SHIPPED.read_text().splitlines() if "English compound" in line
    }
    files = [*data.glob("*/ratings.tsv"), *data.glob("ratings/*.*"), *data.glob("sentence-ratings/*.tsv")]
    rated = "".join(path.read_text(errors="ignore") for path in files).lower().replace("_", " ")
    assert examples
    assert "flea market" in rated
    assert [name for name in examples if name in rated] == []


def test_answers_are_kept_by_server_model_and_request_and_hold_no_text(server, score):
    server.reply = lambda body: completion({"2": 1}, text=question(body))
    first = score()
    [file] = Path("cache").rglob("*.jsonl")
    assert "flea" not in file.read_text()
    assert (score().out, len(server.bodies)) == (first.out, 3)
    file.write_bytes(file.read_bytes()[:-5])
    assert (score().out, score().out, len(server.bodies)) == (first.out, first.out, 4)
    assert (score("--model", "other").code, len(server.bodies)) == (0, 7)
    with mock_server() as other:
        assert (score("--server", other.url).code, len(other.bodies)) == (0, 3)


def test_nothing_is_paid_for_that_cannot_be_kept(server, score):
    Path("cache").touch()
    assert ("XDG_CACHE_HOME" in score().err, server.bodies) == (True, [])


def test_requests_run_in_parallel_up_to_the_limit(server, score):
    together, room = threading.Barrier(2, timeout=60), threading.Semaphore(2)

    def reply(body):
        if not room.acquire(blocking=False):
            return failure(401)
        if len(server.bodies) > 1:
            together.wait()
        room.release()
        return by_question(body)

    server.reply = reply
    assert (score("tea cup", "red flag", "--parallel", 2).code, len(server.bodies)) == (0, 9)


def test_passing_faults_are_retried_after_the_time_that_the_server_asks(server, score, waits):
    server.reply = in_turn(failure(429, Retry_After="17"), failure(500), failure(503, Retry_After="2"))
    result = score()
    assert (bool(result.rows[0]["compound_score"]), waits[::2], len(server.bodies)) == (True, [17, 2], 6)
    assert "again in 17.0 seconds" in result.err


def test_a_timeout_is_retried(server, score, waits, monkeypatch):
    monkeypatch.setattr("ncdb.methods.chat.server._TIMEOUT", 0.5)
    retried = threading.Event()

    def reply(body):
        retried.wait(60) if len(server.bodies) == 1 else retried.set()
        return by_question(body)

    server.reply = reply
    assert score().rows[0]["compound_score"]
    assert server.bodies[0] == server.bodies[1]


def test_a_lasting_fault_ends_the_job_and_keeps_the_answers(server, score, waits):
    server.reply = lambda body: by_question(body) if len(server.bodies) < 3 else failure(503, "Overloaded")
    result = score("tea cup", "--parallel", 1)
    assert (result.code, "Overloaded" in result.err, len(server.bodies)) == (1, True, 2 + 7)
    server.reply = by_question
    assert "Sending 4 requests" in score("tea cup").err


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (failure(401), "NCDB_API_KEY"),
        (failure(404, "model 'tiny' not found"), 'has the model "tiny"'),
        (failure(400, "Invalid model: tiny"), 'has the model "tiny"'),
        (failure(429, Retry_After="3600"), "3600"),
        ((200, b"<html>\xff", {}), "OpenAI-compatible"),
        ((200, {"choices": []}, {}), "OpenAI-compatible"),
    ],
)
def test_a_fault_that_will_not_pass_is_one_error_at_once(server, score, reply, advice):
    server.reply = lambda body: reply
    result = score("tea cup")
    assert (result.code, result.err.count("ncdb: "), advice in result.err) == (1, 1, True)
    assert len(server.bodies) == 1


def test_a_server_that_is_down_is_not_waited_for(score, waits):
    result = score("--server", f"http://127.0.0.1:{free_port()}/v1")
    assert (result.code, "does not answer" in result.err, waits) == (1, True, [])


def test_there_is_no_default_server_and_no_server_without_chat(server, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    for flags in (["--method", "chat", "--model", "tiny"], ["--server", server.url, "--model", "tiny"]):
        result = cli("score", "flea market", *flags)
        assert (result.code, "--server" in result.err, server.bodies) == (2, True, [])


@pytest.mark.parametrize("key", [None, KEY])
def test_nothing_that_is_meant_for_openai_is_sent(server, score, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: foreign\nX-Team: foreign\nHost: foreign")
    monkeypatch.setenv("NCDB_API_KEY", key or "")
    assert score().code == 0
    assert "foreign" not in str(server.headers)
    assert {headers.get("Authorization") for headers in server.headers} == {key and f"Bearer {key}"}


def test_text_goes_to_no_proxy_and_follows_no_redirect(server, score, monkeypatch):
    with mock_server() as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.reply = lambda body: failure(307, Location=f"{other.url}/chat/completions")
        assert ("redirect" in score().err, len(server.bodies), other.bodies) == (True, 1, [])


@pytest.mark.parametrize("is_in_address", [False, True])
def test_a_secret_is_neither_stored_nor_printed(server, score, monkeypatch, is_in_address):
    login = f"ada:{KEY.replace('/', '%2F')}@" if is_in_address else ""
    monkeypatch.setenv("NCDB_API_KEY", "" if is_in_address else KEY)
    flags = ["--server", server.url.replace("//", f"//{login}"), "--db", "w.duckdb"]
    sent = f"Basic {b64encode(f'ada:{KEY}'.encode()).decode()}" if is_in_address else f"Bearer {KEY}"
    server.reply = in_turn(
        failure(401, f"Bad {sent}, {KEY[:7]}***{KEY[-4:]}, url=?k={KEY.replace('/', '%2F')}")
    )
    failed, passed = score(*flags), score(*flags)
    assert (failed.code, passed.code, server.headers[-1]["Authorization"]) == (1, 0, sent)
    everything = f"{failed}{passed}".encode() + all_written()
    assert [part for part in (KEY[3:7], KEY[-8:], sent[-12:]) if part.encode() in everything] == []


@pytest.mark.parametrize("form", ["ftp://a:{}@{}", "a:{}@{}", "http://a:{}@{}", "http://{1}?key={0}"])
def test_a_bad_address_is_not_quoted(server, score, form):
    result = score("--server", form.format(KEY, server.url.removeprefix("http://")))
    assert (result.code, KEY[3:7] in result.err, server.bodies) == (2, False, [])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_job_ends_without_waiting_and_keeps_what_has_arrived(server, score, stop):
    is_stuck, is_over = threading.Event(), threading.Event()

    def reply(body):
        if len(server.bodies) == 3:
            is_stuck.set()
            is_over.wait()
        return by_question(body)

    server.reply = reply
    command = [sys.executable, "-m", "ncdb", "score", "flea market", *server.flags, "--parallel", "1"]
    environment = os.environ | {"PYTHONPATH": str(Path(ncdb.__file__).parents[1])}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert is_stuck.wait(120)
            process.send_signal(stop)
            assert "Traceback" not in process.communicate(timeout=120)[1]
        finally:
            is_over.set()
    assert process.returncode in (130, -signal.SIGKILL)
    assert "Sending 1 request to" in score().err
