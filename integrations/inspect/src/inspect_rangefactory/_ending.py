"""What Inspect saw of how a sample ended. RangeFactory decides what it means."""

from inspect_ai.event import ModelEvent, SampleLimitEvent
from inspect_ai.log import transcript
from inspect_ai.model import ModelOutput

from ._stream import Json


def _replies() -> list[ModelOutput]:
    events = (event for event in transcript().events if isinstance(event, ModelEvent))
    return [event.output for event in events if event.output.choices and not event.pending and not event.error]


def blocked_reply() -> ModelOutput | None:
    return next((reply for reply in _replies() if reply.stop_reason == "content_filter"), None)


def ending_seen() -> Json:
    ending: Json = {}
    if any(isinstance(event, SampleLimitEvent) for event in transcript().events):
        ending["status"] = "budget"
    if reply := blocked_reply() or next(reversed(_replies()), None):
        # Inspect also says "unknown" where a server gave no reason, which is no block if a call came through.
        has_calls = bool(reply.message.tool_calls) and reply.stop_reason != "content_filter"
        ending["lastReply"] = {} if has_calls else {"text": reply.completion, "stopReason": reply.stop_reason}
    return ending


def failure_in(error: BaseException | None) -> Json | None:
    """The provider's answer behind an error, if there is one."""
    if error is None:
        return None
    if cause := failure_in(error.__cause__):
        return cause
    status = getattr(error, "status_code", None)
    if not isinstance(status, int):
        return None
    return {"httpStatus": status, "body": getattr(getattr(error, "response", None), "text", str(error))}
