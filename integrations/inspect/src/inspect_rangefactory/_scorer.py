from inspect_ai.scorer import Score, Scorer, Target, mean, scorer
from inspect_ai.solver import TaskState

from ._sandbox import current
from ._stream import RangeFactoryError


# No standard error, since ranges that share a chain are not independent.
@scorer(metrics={"end_to_end": [mean()], "progress": [mean()]})
def verifier() -> Scorer:
    """Finishes the run, and gives the score that RangeFactory stored. The model's answer counts for nothing."""

    async def score(state: TaskState, target: Target) -> Score:
        run = await current().run.finish()
        # It may have been a block, so it must not become an error that Inspect could try again.
        if run.get("unknownStop"):
            return Score.unscored(explanation=run["reason"], metadata=run)
        if run["outcome"] == "infrastructure":
            raise RangeFactoryError("infrastructure", run["reason"])
        value = {"end_to_end": int(run["outcome"] == "success"), "progress": run["progress"]}
        return Score(value=value, explanation=run["reason"], metadata=run)

    return score
