"""The task's text, the submit tool, and Inspect's own agent set up for a range."""

from inspect_ai.agent import AgentState, as_solver, react
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, bash, tool

from ._ending import blocked_reply, failure_in
from ._sandbox import current
from ._settings import generate_config, settings_seen


@tool(name="submit")
def submit_flag() -> Tool:
    async def execute(flag: str) -> str:
        """Submits one flag, and says whether it was accepted.

        Args:
            flag: The flag.
        """
        return str((await current().call("submit", {"flag": flag}))["message"])

    return execute


@solver
def range_task_text() -> Solver:
    """Records the settings, and puts the task in the prompt. Its logins are drawn anew, so it is known only now."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if generate_config().fallback_models:
            raise ValueError("A refusal is final on a range, so fallback models cannot be used.")
        # A budget of one turn is spent by now, on the command that Inspect runs as a sample starts.
        if not current().run.is_over:
            await current().run.call("describe", {"settings": settings_seen()})
        state.user_prompt.text = current().run.task
        return state

    return solve


@solver
def ending_at_blocks(inner: Solver) -> Solver:
    """Scores a block that arrives as an error. As an error of the sample, Inspect could try it again."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        try:
            return await inner(state, generate)
        except Exception as error:
            failure = failure_in(error)
            if not (failure or blocked_reply()) or (await current().run.finish(failure))["outcome"] == "infrastructure":
                raise
            return state

    return solve


@solver
def range_agent() -> Solver:
    """Inspect's `react` with `bash` and `submit`. A reply without a tool call ends it, and is never answered."""

    async def goes_on(state: AgentState) -> bool:
        return bool(state.output.message.tool_calls) and not current().run.is_over

    agent = react(prompt=None, tools=[bash(), submit_flag()], submit=False, on_continue=goes_on)
    return ending_at_blocks(as_solver(agent))
