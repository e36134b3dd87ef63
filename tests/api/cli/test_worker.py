import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mnemolog.api.worker import Worker
from tests.fake_provider import FakeProvider, Reply, completion
from tests.fakes import ScriptedModel

GARDEN = [
    {"text": "The tomato seedlings on the balcony need water every morning."},
    {"text": "I moved the tomato seedlings to the sunny end of the balcony."},
    {"text": "The tomato seedlings on the balcony have their first flowers."},
    {"text": "The train to Lisbon leaves early."},
    {"text": "The spare key is in the blue pot."},
]


def test_one_round_sweeps_and_reflects(cli, file):
    cli.text(
        "import", file("notes.jsonl", *GARDEN, {"text": "Old", "at": "2020-01-01", "ttl": "1h"})
    )
    assert cli.text("worker", "--once") == "default: 1 erased event; 1 new insight\n"
    assert "seedlings" in cli.text("insights")
    assert cli.json("reflect") == []


def test_with_a_model_it_extracts(cli):
    cli.text("remember", "Noor drives a Volvo these days.")
    fact = {"subject": "Noor", "attribute": "car", "value": "Volvo", "quote": "Noor drives a Volvo"}
    with FakeProvider(completion({"facts": [{**fact, "many": False, "replaces": False}]})) as fake:
        assert cli.json("worker", "--once", "--model", "m", "--model-url", fake.url)["facts"] == 1
    assert "Volvo" in cli.text("facts")


def test_the_cap_and_the_timeout_of_the_model_can_be_set(cli):
    cli.text("remember", "Noor drives a Volvo these days.")
    with FakeProvider(Reply({}, delay=30), completion({"facts": []})) as fake:
        model = ["--model", "m", "--model-url", fake.url]
        cli.text("worker", "--once", *model, "--model-max-tokens", 9000, "--model-timeout", 0.2)
    assert [each.body["max_tokens"] for each in fake.requests] == [9000, 9000]


def test_one_spaces_failure_does_not_stop_the_others(cli, file, break_space):
    cli.text("remember", "Hello", "--space", "a")
    break_space("a")
    cli.text("import", file("notes.jsonl", *GARDEN), "--space", "b")
    ran = cli.run("worker", "--once")
    assert ran.status == 1
    assert "a: failed in sweep" in ran.out and "b: 1 new insight" in ran.out


def test_a_space_is_due_after_enough_records_or_time(store, space, clock):
    worker = Worker(store, seconds=60, records=2, timer=lambda: clock().timestamp())
    visits = []
    for _ in range(4):
        space.remember("Hello")
        space.recall("hello")
        visits.append(len(list(worker.once())))
    clock.advance(seconds=60)
    assert [*visits, len(list(worker.once()))] == [1, 0, 1, 0, 1]


def test_two_workers_form_an_insight_once(open_store, space):
    space.remember_many(GARDEN)
    workers = [Worker(open_store(), seconds=60, records=1) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        rounds = list(pool.map(lambda worker: next(worker.once()), workers))
    assert [each.errors for each in rounds] == [[], []]
    assert len(space.insights()) == 1


def test_stopping_does_not_wait_for_the_rest_of_the_questions(store, space):
    space.remember_many(GARDEN)
    model = ScriptedModel(lambda *_: worker.stop() or {"facts": []})
    worker = Worker(store, seconds=60, records=1, model=model)
    assert [each.errors for each in worker.run()] == [[]]
    assert model.calls == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_it_cleanly(cli, number):
    cli.text("remember", "Hello")
    command = [sys.executable, "-m", "mnemolog.api.cli", "worker"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.communicate() == (b"", b"")
    assert process.returncode == 0
