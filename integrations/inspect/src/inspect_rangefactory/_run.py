"""One sample's open run."""

import asyncio
from collections import Counter
from uuid import uuid4
from weakref import WeakKeyDictionary

import anyio

from ._ending import blocked_reply, ending_seen, has_ending
from ._stream import Json, Stream, result_of


class _Streams:
    """Keeps one stream for each workspace, for as long as a run uses it."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._current: dict[str, Stream] = {}
        self._users: Counter[Stream] = Counter()

    async def take(self, workspace: str) -> Stream:
        async with self._lock:
            stream = self._current.get(workspace)
            if stream is None or stream.has_ended or not self._users[stream]:
                stream = self._current[workspace] = await Stream.start(workspace)
            self._users[stream] += 1
            return stream

    async def release(self, stream: Stream) -> None:
        self._users[stream] -= 1
        if not self._users[stream]:
            del self._users[stream]
            await stream.close()


_streams: WeakKeyDictionary[asyncio.AbstractEventLoop, _Streams] = WeakKeyDictionary()


class OpenRun:
    def __init__(self, streams: _Streams, stream: Stream) -> None:
        self.task = ""
        self._streams, self._stream = streams, stream
        self._name = uuid4().hex
        self._is_over = False

    @classmethod
    async def open(cls, workspace: str, settings: Json) -> "OpenRun":
        streams = _streams.setdefault(asyncio.get_running_loop(), _Streams())
        run = cls(streams, await streams.take(workspace))
        try:
            run.task = (await run._ask("open", settings))["task"]
        except BaseException:
            await run.close()
            raise
        return run

    @property
    def is_over(self) -> bool:
        return self._is_over or blocked_reply() is not None

    async def call(self, method: str, params: Json) -> Json:
        """A blocked reply ends the run first, whichever solver goes on after it."""
        if not self._is_over and blocked_reply():
            await self.finish()
        return await self._ask(method, params)

    async def finish(self, failure: Json | None = None) -> Json:
        """Gives the stored run. The first ending stands, so this can be called again."""
        return await self._ask("finish", {**ending_seen(), "failure": failure})

    async def settle(self) -> None:
        """Stores a run that ended and met no scorer of ours. A success stores itself, so failures must too."""
        if not self._is_over and has_ending():
            await self.finish()

    async def close(self) -> None:
        """Removes the range. A run that is not over is aborted, and counts in no score."""
        with anyio.CancelScope(shield=True):
            await self._stream.ask("close", {"run": self._name})
            await self._streams.release(self._stream)

    async def _ask(self, method: str, params: Json) -> Json:
        answer = await self._stream.ask(method, {**params, "run": self._name})
        self._is_over = self._is_over or answer.get("over", True)
        return result_of(answer)
