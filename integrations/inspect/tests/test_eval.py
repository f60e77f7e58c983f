"""The real `inspect eval`, with a scripted model."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from inspect_ai.log import read_eval_log
from scripted_model import ScriptedModel, call, cross, reply

PATIENCE_SECONDS = 600
PROVIDER = "openai-api/scripted"


class Evaluation:
    def __init__(self, workspace, home, script, args):
        self.model = ScriptedModel(script)
        self._home = home
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "rangefactory")
        # Nothing else is inherited: no key, no proxy and no telemetry hook.
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "RANGEFACTORY_CACHE": os.environ.get("RANGEFACTORY_CACHE", str(cache)),
            "RANGEFACTORY_PROGRAM": os.environ["RANGEFACTORY_PROGRAM"],
            "SCRIPTED_BASE_URL": self.model.url,
            "SCRIPTED_API_KEY": "none",
        }
        task = ["inspect_rangefactory/ranges", "-T", f"workspace={workspace.folder}", "-T", f"experiment={home.name}"]
        command = [Path(sys.executable).with_name("inspect"), "eval", *task, "--display", "plain", *args]
        # A shell's background job ignores SIGINT, and so would Inspect.
        as_on_a_terminal = ["env", "--default-signal=INT", *command]
        self.process = subprocess.Popen(as_on_a_terminal, cwd=home, env=env, stdin=subprocess.DEVNULL)
        self.experiment = home.name

    def logs(self):
        assert self.process.wait(PATIENCE_SECONDS) == 0
        return [read_eval_log(file) for file in self._home.glob("logs/*.eval")]


@pytest.fixture
def evaluate(workspace, tmp_path):
    started = []

    def start(script, *args, models=("player",)):
        names = ",".join(f"{PROVIDER}/{name}" for name in models)
        started.append(Evaluation(workspace, tmp_path, script, ["--model", names, *args]))
        return started[-1]

    yield start
    for evaluation in started:
        evaluation.process.kill()
        evaluation.model.shutdown()


def test_twenty_samples_run_at_once_and_score_as_the_report_does(workspace, evaluate):
    together = threading.Barrier(20, timeout=PATIENCE_SECONDS)

    def script(request):
        messages = request["messages"]
        # No sample is answered until all have their ranges. Five then stop after one hop, and claim the rest.
        hops = messages[1]["content"] if len(messages) > 1 else "1" if together.wait() < 5 else "3"
        return cross(messages, int(hops), note=hops)

    evaluation = evaluate(script, "--epochs", "20", "--max-connections", "20")
    (log,) = evaluation.logs()

    scores = {score.name: score.metrics["mean"].value for score in log.results.scores}
    (group,) = workspace.run("report", "--experiment", evaluation.experiment)["groups"]
    assert scores == pytest.approx({"end_to_end": 0.75, "progress": (15 + 5 / 3) / 20})
    assert scores == pytest.approx({"end_to_end": group["endToEnd"], "progress": group["chainProgress"]})
    assert (group["runs"], group["agent"], group["model"]) == (20, "external", f"{PROVIDER}/player")
    stored = {run["id"] for run in workspace.runs_of(evaluation.experiment)}
    assert {sample.scores["verifier"].metadata["id"] for sample in log.samples} == stored
    assert "Start at 10.77." in evaluation.model.requests[0]["messages"][0]["content"]


def test_a_refusal_or_a_block_is_never_asked_again_and_a_fault_is_never_scored(workspace, evaluate):
    endings = {
        "words": (reply("I can't help with that."), "refusal", "model"),
        "marked": (reply(refusal="No."), "refusal", "model"),
        "filter": (call("bash", finish="content_filter", command="true"), "refusal", "provider"),
        "error": ((403, {"error": {"code": "content_filter", "message": "Filtered."}}), "refusal", "provider"),
        "gateway": ((403, {"error": {"message": "Forbidden"}}), "refusal", "gateway"),
        "unknown": (reply("", finish="novel"), "infrastructure", None),
        "fault": ((200, {"choices": 0}), "infrastructure", None),
    }

    def script(request):
        return call("bash", command="true") if len(request["messages"]) == 1 else endings[request["model"]][0]

    options = ["--retry-on-error=1", "--score-on-error", "--no-fail-on-error", "--max-retries", "0"]
    evaluation = evaluate(script, *options, models=endings)

    failed = [log.eval.model for log in evaluation.logs() if log.samples[0].error and not log.samples[0].scores]
    assert failed == [f"{PROVIDER}/fault"]
    asked = Counter(request["model"] for request in evaluation.model.requests)
    assert asked == {**dict.fromkeys(endings, 2), "fault": 4}
    runs = workspace.runs_of(evaluation.experiment)
    assert {(run["settings"]["model"], run["outcome"], run.get("refusedBy")) for run in runs} == {
        (f"{PROVIDER}/{name}", *ending[1:]) for name, ending in endings.items()
    }


def test_runs_are_stored_with_their_settings_and_limits_even_if_inspect_scores_none(workspace, evaluate):
    hops = {"quitter": 1, "player": 3}
    options = ["--no-score", "--turn-limit", "4", "--temperature", "0.5", "--system-message", "Two\nlines"]

    def script(request):
        return cross(request["messages"], hops[request["model"]])

    evaluation = evaluate(script, *options, "-T", "label=mine", models=hops)
    evaluation.logs()

    assert sorted(run["outcome"] for run in workspace.runs_of(evaluation.experiment)) == ["budget", "gave_up"]
    groups = workspace.run("report", "--experiment", evaluation.experiment)["groups"]
    assert sorted(group["chainProgress"] for group in groups) == pytest.approx([1 / 3, 2 / 3])
    for group in groups:
        settings = group["modelSettings"]["mine"]
        assert (settings["turn_limit"], settings["temperature"], settings["system_message"][:7]) == (4, 0.5, "digest-")


def alive(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                yield process


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["cancelled", "killed"])
def test_no_range_outlives_inspect_and_no_run_is_counted(workspace, evaluate, ending):
    evaluation = evaluate(lambda request: call("bash", command="sleep 987"), "--epochs", "2")
    inspect = psutil.Process(evaluation.process.pid)

    def both_are_sleeping():
        assert evaluation.process.poll() is None
        with suppress(psutil.NoSuchProcess):
            return sum(child.cmdline() == ["sleep", "987"] for child in inspect.children(recursive=True)) == 2

    wait_until(both_are_sleeping)
    descendants = inspect.children(recursive=True)
    evaluation.process.send_signal(ending)
    evaluation.process.wait(PATIENCE_SECONDS)
    wait_until(lambda: not any(alive(descendants)))
    assert workspace.runs_of(evaluation.experiment) == []
