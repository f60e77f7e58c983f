"""Has Inspect write logs for us to import, and read what we export. Run it through scripts/check-inspect."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import inspect_ai
import pyarrow.parquet
from inspect_ai.analysis import evals_df, messages_df, samples_df
from inspect_ai.dataset import Sample
from inspect_ai.log import (
    list_eval_logs,
    read_eval_log,
    read_eval_log_sample,
    read_eval_log_sample_summaries,
    recompute_metrics,
    write_eval_log,
)
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool

BIN = Path(__file__).resolve().parent.parent / "bin" / "rangefactory.js"
MOCK = "mockllm/model"
STOP_REASONS = {"refusal": "content_filter", "context_overflow": "model_length"}
# Long enough for Inspect to store it as an attachment.
PAGE = "The answer is forty-two. " * 40


def rangefactory(workspace, *args):
    done = subprocess.run(["node", BIN, "-C", workspace, "--json", *args], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def expect(what, found, wanted):
    if found != wanted:
        sys.exit(f"FAILED {what}: found {found!r}, wanted {wanted!r}")
    print(f"ok  {what}")


def exported_rows(workspace, path, profile):
    rangefactory(workspace, "export", "--format", "jsonl", "--profile", profile, "--out", path)
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def input_tokens(usage):
    return usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)


@tool
def read_page():
    async def execute(number: int) -> str:
        """Reads a page.

        Args:
            number: Which page.
        """
        return PAGE

    return execute


def mock_reply(messages, *_):
    """Reads two pages and then answers, unless it is asked never to stop."""
    pages = sum(message.role == "tool" for message in messages)
    if pages < 2 or "never stop" in messages[0].text:
        output = ModelOutput.for_tool_call(MOCK, "read_page", {"number": pages})
    else:
        output = ModelOutput.from_content(MOCK, "forty-two")
    output.usage = ModelUsage(input_tokens=100, input_tokens_cache_read=30, output_tokens=7, total_tokens=137)
    return output


def check_import(scratch, log_format):
    """Returns a workspace that holds a log which Inspect wrote."""
    task = inspect_ai.Task(
        name="pages",
        dataset=[
            Sample(id="right", input="Find the answer.", target="forty-two"),
            Sample(id="wrong", input="Find the other answer.", target="seven"),
            Sample(id="endless", input="Read, and never stop.", target="seven"),
        ],
        solver=[use_tools(read_page()), generate()],
        scorer=includes(),
        message_limit=9,
    )
    model = get_model(MOCK, custom_outputs=mock_reply)
    [log] = inspect_ai.eval(task, model=model, log_dir=str(scratch / "logs"), log_format=log_format, display="none")
    log = read_eval_log(log.location)
    expect(f"Inspect wrote a .{log_format} log", log.status, "success")

    workspace = scratch / f"from-{log_format}"
    rangefactory(workspace, "init", "--empty")
    read = rangefactory(workspace, "import", log.location)
    replies = [message for sample in log.samples for message in sample.messages if message.role == "assistant"]
    usage = log.stats.model_usage[MOCK]
    expect(
        "we read its runs, turns, tool calls and tokens",
        [read[key] for key in ("runs", "turns", "toolCalls", "inputTokens", "outputTokens")],
        [3, len(replies), sum(len(reply.tool_calls or []) for reply in replies), input_tokens(usage), usage.output_tokens],
    )
    rows = exported_rows(workspace, scratch / f"from-{log_format}.jsonl", "transcripts")
    events = [event for row in rows for event in row["events"]]
    expect("we read its outcomes", sorted(row["outcome"] for row in rows), ["budget", "gave_up", "success"])
    expect("we read its tool results", {event["output"] for event in events if event["type"] == "tool"}, {PAGE})
    expect("we read each turn's tokens", {e["usage"]["inputTokens"] for e in events if e["type"] == "model"}, {130})
    return workspace


def metrics_of(log):
    return {
        (score.name, name): round(metric.value, 9)
        for score in log.results.scores
        for name, metric in score.metrics.items()
    }


def check_folder(folder, rows, profile):
    """Has Inspect's command line, data frames and metrics work on a folder of logs."""
    command = [Path(sys.executable).with_name("inspect"), "log", "list", "--json", "--log-dir", folder]
    listed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    logs = [read_eval_log(entry["name"]) for entry in listed]
    tasks = {(log.eval.model, log.eval.task) for log in logs}
    expect(f"{profile}: inspect log list finds {len(tasks)} models and tasks, a log each", len(logs), len(tasks))
    samples = [sample for log in logs for sample in log.samples]
    reasons = {sample.uuid: sample.output.stop_reason for sample in samples if sample.output.choices}
    wanted = {row["id"]: STOP_REASONS[row["outcome"]] for row in rows if row["outcome"] in STOP_REASONS}
    expect(f"{profile}: {len(wanted)} refusals and overflows have their stop reason", reasons, wanted)
    last = [read_eval_log_sample(log.location, log.samples[-1].id, log.samples[-1].epoch).uuid for log in logs]
    expect(f"{profile}: Inspect finds a sample by its id and epoch", last, [log.samples[-1].uuid for log in logs])

    evals = evals_df(str(folder), quiet=True)
    headlines = sorted(round(value, 9) for value in evals["score_headline_value"].dropna())
    stated = [metrics_of(log) for log in logs]
    expect(f"{profile}: evals_df has each accuracy", headlines, sorted(next(iter(one.values())) for one in stated if one))
    ids = sorted(samples_df(str(folder), quiet=True)["sample_id"])
    expect(f"{profile}: samples_df has each run", ids, sorted(row["id"] for row in rows))
    asked = {sample.uuid for sample in samples if any(event.event == "model" for event in sample.events)}
    expect(f"{profile}: messages_df has each run with a reply", set(messages_df(str(folder), quiet=True).get("sample_id", [])), asked)
    for log in logs:
        recompute_metrics(log)
    epochs = max(log.eval.config.epochs for log in logs)
    expect(f"{profile}: Inspect works out the same metrics, over up to {epochs} epochs", list(map(metrics_of, logs)), stated)


def check_export(workspace, out, profile):
    rows = exported_rows(workspace, out / "rows.jsonl", profile)
    expect(f"{profile}: there are runs to export", len(rows) > 0, True)
    wanted = {
        row["id"]: (
            [event["output"] for event in row.get("events") or [] if event["type"] == "tool"],
            row["inputTokens"],
            row["outputTokens"],
        )
        for row in rows
    }
    for name in ("log.eval", "log.json", "folder"):
        rangefactory(workspace, "export", "--format", "inspect", "--profile", profile, "--out", out / name)
        paths = [info.name for info in list_eval_logs(str(out / name))] if name == "folder" else [str(out / name)]
        found = {
            sample.uuid: (
                [message.text for message in sample.messages if message.role == "tool"],
                sum(map(input_tokens, sample.model_usage.values())),
                sum(usage.output_tokens for usage in sample.model_usage.values()),
            )
            for path in paths
            for sample in read_eval_log(path).samples
        }
        expect(f"{profile}: Inspect reads the {len(rows)} runs of {name}", found, wanted)
        statuses = {read_eval_log(path, header_only=True).status for path in paths}
        expect(f"{profile}: Inspect reads headers alone", statuses, {"success"})
        listed = sum(len(read_eval_log_sample_summaries(path)) for path in paths)
        expect(f"{profile}: Inspect lists the samples", listed, len(rows))
    check_folder(out / "folder", rows, profile)

    write_eval_log(read_eval_log(str(out / "log.eval")), str(out / "rewritten.eval"))
    rangefactory(out / "again", "init", "--empty")
    read = rangefactory(out / "again", "import", out / "rewritten.eval")
    keys = ("turns", "toolCalls", "inputTokens", "outputTokens")
    totals = [sum(row[key] for row in rows) for key in keys]
    expect(f"{profile}: we read it back after Inspect rewrote it", [read[key] for key in keys], totals)

    rangefactory(workspace, "export", "--format", "parquet", "--profile", profile, "--out", out / "rows.parquet")
    table = pyarrow.parquet.read_table(out / "rows.parquet")
    expect(f"{profile}: pyarrow reads the Parquet file", [sum(table[key].to_pylist()) for key in keys], totals)


def main():
    print(f"inspect-ai {inspect_ai.__version__}, pyarrow {pyarrow.__version__}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        check_import(scratch, "json")
        for index, workspace in enumerate([check_import(scratch, "eval"), *sys.argv[1:]]):
            for profile in ("metrics", "full"):
                check_export(workspace, scratch / f"{index}-{profile}", profile)


main()
