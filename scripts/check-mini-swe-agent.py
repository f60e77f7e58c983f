"""Has mini-swe-agent write a log with each of its kinds of model and result, and checks what `import` reads of each.

Run it with a Python that has any version of mini-swe-agent, after `npm run build`. The replies are fixed, so no
provider is asked. The agent runs `echo`, `sleep` and a program that does not exist, on this machine.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)
os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", MSWEA_SILENT_STARTUP="1", MSWEA_GLOBAL_CONFIG_DIR=str(folder))

import minisweagent
import yaml
from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.local import LocalEnvironment

FINAL = "MINI_SWE_AGENT_FINAL_OUTPUT" if minisweagent.__version__.startswith("1.1.") else "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
# None is a reply with no command.
COMMANDS = ["echo tin", None, "no-such-program", "sleep 3", f"echo {FINAL}; echo jar"]
PROMPTS = {"system_template": "Run commands.", "instance_template": "{{task}}"}
FENCE = "```mswea_bash_command\n{}\n```"


def settings(name):
    found = list((Path(minisweagent.__file__).parent / "config").rglob(f"{name}.yaml"))
    return yaml.safe_load(found[0].read_text()) if found else None


def first_version():
    from minisweagent.models.test_models import DeterministicModel
    from minisweagent.run.utils.save import save_traj

    for name in ["bare", "default", "swebench_xml"]:
        config = {"agent": {}} if name == "bare" else settings(name)
        if not config:
            continue
        kept = {key: value for key, value in config["agent"].items() if key in ("action_observation_template", "action_regex")}
        form = "<bash_code>{}</bash_code>" if "action_regex" in kept else "```bash\n{}\n```"
        model = DeterministicModel(outputs=[form.format(one) if one else "Hm." for one in COMMANDS], cost_per_call=0.1)
        agent = DefaultAgent(model, LocalEnvironment(timeout=1), **PROMPTS, **kept)
        status, result = agent.run(f"Count, with {name}.")
        save_traj(agent, folder / f"{name}.traj.json", exit_status=status, result=result)


def body(turn, command, api, form):
    arguments = json.dumps({"command": command})
    text = form.format(command) if form and command else "Hm."
    if api == "response":
        said = {"type": "message", "id": f"m{turn}", "role": "assistant", "status": "completed"}
        output = [{**said, "content": [{"type": "output_text", "text": text, "annotations": []}]}]
        output += [{"type": "function_call", "call_id": f"c{turn}", "name": "bash", "arguments": arguments}] if command else []
        usage = {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}
        return {"id": "r", "object": "response", "created_at": 0, "model": "fixed", "output": output, "usage": usage}
    calls = [{"id": f"c{turn}", "type": "function", "function": {"name": "bash", "arguments": arguments}}]
    message = {"role": "assistant", "content": text, "tool_calls": calls if command and not form else None}
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}
    return {"model": "fixed", "choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}


def second_version():
    import litellm
    from minisweagent.models import get_model_class

    for kind, name, form in [
        ("litellm", "mini", None),
        ("litellm", "swebench", None),
        ("litellm_textbased", "default", FENCE),
        ("litellm_textbased", "swebench_xml", "<mswea_bash_command>{}</mswea_bash_command>"),
        ("litellm_response", "mini", None),
        ("openrouter", "mini", None),
        ("openrouter_textbased", "default", FENCE),
        ("openrouter_response", "mini", None),
        ("requesty", "mini", None),
    ]:
        kept = {key: value for key, value in settings(name)["model"].items() if key in ("observation_template", "action_regex")}
        model = get_model_class("fixed", kind)(model_name="fixed", **kept)
        api = kind.split("_")[-1]
        replies = [body(turn, command, api, form) for turn, command in enumerate(COMMANDS)]
        if kind.startswith("litellm"):
            replies = [(litellm.ResponsesAPIResponse if api == "response" else litellm.ModelResponse)(**one) for one in replies]
        model._query = lambda *_, replies=replies, **__: replies.pop(0)
        model._calculate_cost = lambda *_: {"cost": 0.1}
        agent = DefaultAgent(model, LocalEnvironment(timeout=1), **PROMPTS)
        # Runs that are alike would be imported as one.
        agent.run(f"Count, with {kind} and {name}.")
        agent.save(folder / f"{kind}-{name}.traj.json")


def rangefactory(*args):
    program = Path(__file__).parent.parent / "bin" / "rangefactory.js"
    subprocess.run(["node", program, "-C", folder / "workspace", *args], check=True, stdout=subprocess.DEVNULL)


(first_version if minisweagent.__version__.startswith("1.") else second_version)()
logs = sorted(folder.glob("*.traj.json"))
rangefactory("init", "--empty")
rangefactory("import", *logs)
rangefactory("export", "--format", "jsonl", "--profile", "transcripts", "--out", folder / "runs.jsonl")
runs = [json.loads(line) for line in (folder / "runs.jsonl").read_text().splitlines()]
faults = len(runs) != len(logs)
for run in runs:
    tools = [event for event in run["events"] if event["type"] == "tool"]
    holds = (
        (run["agent"], run["turns"], run["statedOutcome"]) == ("mini-swe-agent", 5, "Submitted")
        and [tool["input"].get("command") for tool in tools] == [one for one in COMMANDS if one]
        and [tool.get("exitCode") for tool in tools[:2]] == [0, 127]
        and "tin\n" in tools[0]["output"]
        and tools[2].get("timedOut")
        and "jar" in tools[3]["output"]
    )
    faults += not holds
    print(minisweagent.__version__, run["sourceFile"], f"{run['inputTokens']} input tokens:", "read" if holds else f"MISREAD {run['turns']} {tools}")
sys.exit(1 if faults else 0)
