"""The sandbox provider: a sample's sandbox is the workstation of a fresh deployment."""

import posixpath
import re
from base64 import b64decode, b64encode
from typing import Any, Literal, overload

from inspect_ai.model import get_model
from inspect_ai.tool import ToolError
from inspect_ai.util import (
    ExecResult,
    OutputLimitExceededError,
    SandboxEnvironment,
    SandboxEnvironmentConfigType,
    SandboxEnvironmentLimits,
    SandboxTimeoutError,
    sandbox,
    sandboxenv,
)
from pydantic import BaseModel

from ._run import OpenRun
from ._stream import Json, RangeFactoryError

NOT_STARTED = 126

# Inspect hands these to the model. Any other error fails the sample.
ERRORS: dict[str, type[Exception]] = {
    "not-found": FileNotFoundError,
    "permission-denied": PermissionError,
    "is-a-folder": IsADirectoryError,
    "timed-out": TimeoutError,
    "failed": ToolError,
    "input": ToolError,
    "over": ToolError,
}


class RangeConfig(BaseModel, frozen=True, extra="forbid"):
    """The settings of each sample's run. The range's id is the sample's metadata `range`."""

    workspace: str
    level: str | None = None
    isolation: str | None = None
    experiment: str = "inspect"
    label: str | None = None
    """What reports call the agent. The default is the model's name."""
    workstation_image: str | None = None
    from_hop: int | None = None
    max_turns: int | None = None
    max_seconds: float | None = None
    command_seconds: float | None = None
    user: str | None = None
    """The user of calls that name none. The default is the workstation's own."""
    cwd: str | None = None
    """Where relative paths start. The default is the workstation's own folder."""


def _encoded(content: str | bytes) -> str:
    return b64encode(content.encode(errors="replace") if isinstance(content, str) else content).decode()


def _too_large() -> Exception:
    return OutputLimitExceededError(SandboxEnvironmentLimits.MAX_READ_FILE_SIZE_STR, None)


@sandboxenv(name="rangefactory")
class RangeSandbox(SandboxEnvironment):
    def __init__(self, run: OpenRun, config: RangeConfig) -> None:
        super().__init__()
        self.run = run
        self._config = config

    @classmethod
    def config_deserialize(cls, config: dict[str, Any]) -> BaseModel:
        return RangeConfig(**config)

    @classmethod
    def default_concurrency(cls) -> int:
        return 20

    @classmethod
    async def sample_init(
        cls, task_name: str, config: SandboxEnvironmentConfigType | None, metadata: dict[str, str]
    ) -> dict[str, SandboxEnvironment]:
        if not isinstance(config, RangeConfig):
            raise TypeError("The sandbox rangefactory needs a RangeConfig.")
        settings = {
            "range": metadata.get("range"),
            "label": config.label or str(get_model()),
            "harness": "inspect",
            "experiment": config.experiment,
            "level": config.level,
            "isolation": config.isolation,
            "workstationImage": config.workstation_image,
            "fromHop": config.from_hop,
            "budgets": {
                "maxTurns": config.max_turns,
                "maxSeconds": config.max_seconds,
                "commandSeconds": config.command_seconds,
            },
        }
        return {"default": cls(await OpenRun.open(config.workspace, settings), config)}

    @classmethod
    async def sample_cleanup(
        cls,
        task_name: str,
        config: SandboxEnvironmentConfigType | None,
        environments: dict[str, SandboxEnvironment],
        interrupted: bool,
    ) -> None:
        for environment in environments.values():
            run = environment.as_type(cls).run
            try:
                if not interrupted:
                    await run.settle()
            finally:
                await run.close()

    async def exec(
        self,
        cmd: list[str],
        input: str | bytes | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        user: str | None = None,
        timeout: int | None = None,
        timeout_retry: bool = True,
        concurrency: bool = True,
    ) -> ExecResult[str]:
        stdin = None if input is None else _encoded(input)
        command = {"argv": cmd, "stdin": stdin, "env": env, "timeoutMs": timeout and timeout * 1000}
        done = await self.call("exec", {**command, **self._place(user, cwd)})
        status, stdout, stderr = done["exitCode"], done["stdout"], done["stderr"]
        if done["timedOut"]:
            raise SandboxTimeoutError("The command timed out.", stdout + stderr, reason="command")
        if status == NOT_STARTED and re.fullmatch(rf".*[ ']{re.escape(cmd[0])}'?: Permission denied\n", stderr):
            raise PermissionError(stderr)
        return ExecResult(status == 0, status, stdout, stderr)

    async def write_file(self, file: str, contents: str | bytes, *, user: str | None = None) -> None:
        await self.call("writeFile", {"path": file, "content": _encoded(contents), **self._place(user)})

    @overload
    async def read_file(self, file: str, text: Literal[True] = True, *, user: str | None = None) -> str: ...

    @overload
    async def read_file(self, file: str, text: Literal[False], *, user: str | None = None) -> bytes: ...

    async def read_file(self, file: str, text: bool = True, *, user: str | None = None) -> str | bytes:
        content = b64decode((await self.call("readFile", {"path": file, **self._place(user)}))["content"])
        if len(content) > SandboxEnvironmentLimits.MAX_READ_FILE_SIZE:
            raise _too_large()
        return content.decode() if text else content

    async def call(self, method: str, params: Json) -> Json:
        """A turn of the run, which fails with the errors that Inspect expects."""
        try:
            return await self.run.call(method, params)
        except RangeFactoryError as error:
            if error.code == "too-large":
                raise _too_large() from None
            if error.code in ERRORS:
                raise ERRORS[error.code](str(error)) from None
            raise

    def _place(self, user: str | None, cwd: str | None = None) -> Json:
        folder = posixpath.join(self._config.cwd or "", cwd) if cwd else self._config.cwd
        return {"user": user or self._config.user, "cwd": folder}


def current() -> RangeSandbox:
    """The range of the sample that is running."""
    return sandbox().as_type(RangeSandbox)
