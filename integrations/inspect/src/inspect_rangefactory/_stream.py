"""A client of `rangefactory drive`, which takes and gives one line of JSON for each call."""

import asyncio
import itertools
import json
import os
import shutil
import subprocess
import tempfile
from importlib.metadata import distribution
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urlparse

Json = dict[str, Any]

MAX_LINE_BYTES = 256 << 20


class RangeFactoryError(RuntimeError):
    """A call that RangeFactory did not carry out."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def _program() -> str:
    """The program that is named, or on the path, or else in the checkout that this package was installed from."""
    if found := os.environ.get("RANGEFACTORY_PROGRAM") or shutil.which("rangefactory"):
        return found
    origin = json.loads(distribution("inspect-rangefactory").read_text("direct_url.json") or "{}").get("url", "")
    beside = Path(unquote(urlparse(origin).path), "../../bin/rangefactory.js")
    if origin.startswith("file:") and beside.is_file():
        return str(beside.resolve())
    raise FileNotFoundError("rangefactory is not on the path. Install it, or name it in RANGEFACTORY_PROGRAM.")


def _command(workspace: str) -> list[str]:
    return [_program(), "-C", workspace, "drive"]


def _request(call: int, method: str, params: Json) -> bytes:
    given = {name: value for name, value in params.items() if value is not None}
    return json.dumps({"id": call, "method": method, "params": given}).encode() + b"\n"


def _ended(said: bytes) -> Json:
    message = f"rangefactory has ended. {said[-2000:].decode(errors='replace')}".strip()
    return {"error": {"code": "ended", "message": message}}


def result_of(answer: Json) -> Json:
    if "error" in answer:
        raise RangeFactoryError(answer["error"]["code"], answer["error"]["message"])
    result: Json = answer["result"]
    return result


def call_once(workspace: str, method: str, params: Json) -> Json:
    """For a call that needs no run, where there is no event loop."""
    done = subprocess.run(_command(workspace), input=_request(0, method, params), capture_output=True, check=False)
    return result_of(json.loads(done.stdout) if done.stdout else _ended(done.stderr))


class Stream:
    """One process, which all the samples of a workspace share. It removes its ranges when this process dies."""

    def __init__(self, process: asyncio.subprocess.Process, notes: IO[bytes]) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._notes = process, process.stdin, notes
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[Json]] = {}
        self._reading = asyncio.create_task(self._read(process.stdout))

    @classmethod
    async def start(cls, workspace: str) -> "Stream":
        notes = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        # In a session of its own, Ctrl-C reaches only Inspect, which decides what becomes of each sample.
        process = await asyncio.create_subprocess_exec(
            *_command(workspace),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=notes,
            limit=MAX_LINE_BYTES,
            start_new_session=True,
        )
        return cls(process, notes)

    @property
    def has_ended(self) -> bool:
        return self._reading.done()

    async def ask(self, method: str, params: Json) -> Json:
        """Gives the whole answer. Cancelling this cancels the call."""
        if self.has_ended:
            return self._reading.result()
        call = self._send(method, params)
        self._waiting[call] = asyncio.get_running_loop().create_future()
        try:
            return await self._waiting[call]
        except asyncio.CancelledError:
            self._send("cancel", {"call": call})
            raise
        finally:
            del self._waiting[call]

    async def close(self) -> None:
        self._input.close()
        await self._reading
        await self._process.wait()

    def _send(self, method: str, params: Json) -> int:
        call = next(self._ids)
        self._input.write(_request(call, method, params))
        return call

    def _settle(self, call: int, answer: Json) -> None:
        if (waiting := self._waiting.get(call)) and not waiting.done():
            waiting.set_result(answer)

    async def _read(self, output: asyncio.StreamReader) -> Json:
        try:
            while (line := await output.readline()).endswith(b"\n"):
                answer = json.loads(line)
                self._settle(answer["id"], answer)
        finally:
            with self._notes:
                self._notes.seek(0)
                ended = _ended(self._notes.read())
            for call in self._waiting:
                self._settle(call, ended)
        return ended
