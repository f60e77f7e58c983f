from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.util import SandboxEnvironmentSpec

from ._agent import range_agent, range_task_text
from ._sandbox import RangeConfig
from ._scorer import verifier
from ._stream import Json, call_once


def _listed(names: str | list[str] | None) -> list[str] | None:
    return names.split(",") if isinstance(names, str) else names


@task
def ranges(
    workspace: str = ".",
    ranges: str | list[str] | None = None,
    scales: str | list[str] | None = None,
    scenario: str | None = None,
    sample: int | None = None,
    seed: int | None = None,
    level: str = "L2",
    isolation: str | None = None,
    experiment: str = "inspect",
    label: str | None = None,
    workstation_image: str | None = None,
    from_hop: int | None = None,
    max_turns: int = 300,
    max_seconds: float | None = None,
    command_seconds: float | None = None,
) -> Task:
    """One sample for each range of a workspace. The arguments mean what the options of `rangefactory eval` mean."""
    config = RangeConfig(
        workspace=str(Path(workspace).resolve()),
        level=level,
        isolation=isolation,
        experiment=experiment,
        label=label,
        workstation_image=workstation_image,
        from_hop=from_hop,
        max_turns=max_turns,
        max_seconds=max_seconds,
        command_seconds=command_seconds,
    )
    choice: Json = {"ranges": _listed(ranges), "scales": _listed(scales), "scenario": scenario, "fromHop": from_hop}
    choice |= {"sample": sample, "seed": seed, "isolation": isolation}
    chosen = call_once(config.workspace, "ranges", choice)["ranges"]
    return Task(
        dataset=[
            Sample(f"Range {one['id']}", id=one["id"], metadata={"range": one.pop("id"), **one}) for one in chosen
        ],
        setup=range_task_text(),
        solver=range_agent(),
        scorer=verifier(),
        sandbox=SandboxEnvironmentSpec("rangefactory", config),
        # A malformed call never reaches the range, so the budget of turns alone would not stop a model that loops.
        message_limit=2 * max_turns + 2,
    )
