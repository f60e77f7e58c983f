"""What Inspect saw of how a sample ended. RangeFactory decides what it means."""

from inspect_ai.event import ErrorEvent, ModelEvent, SampleLimitEvent, SpanBeginEvent
from inspect_ai.log import transcript
from inspect_ai.model import ContentText, ModelOutput

from ._stream import Json


def _replies() -> list[ModelOutput]:
    events = (event for event in transcript().events if isinstance(event, ModelEvent))
    return [event.output for event in events if event.output.choices and not event.pending and not event.error]


def _is_marked_refusal(reply: ModelOutput) -> bool:
    return any(isinstance(part, ContentText) and part.refusal for part in reply.message.content)


def blocked_reply() -> ModelOutput | None:
    """The first reply that its provider filtered, or marked as the model's refusal."""
    blocked = (reply for reply in _replies() if reply.stop_reason == "content_filter" or _is_marked_refusal(reply))
    return next(blocked, None)


def _has_event(kind: type) -> bool:
    return any(isinstance(event, kind) for event in transcript().events)


def has_ending() -> bool:
    """Whether a reply was blocked, or the sample came to be scored. Inspect opens that span even with no scorer."""
    spans = (event.name for event in transcript().events if isinstance(event, SpanBeginEvent))
    return "scorers" in spans or blocked_reply() is not None


def ending_seen() -> Json:
    ending: Json = {}
    if _has_event(ErrorEvent):
        ending["status"] = "failed"
    elif _has_event(SampleLimitEvent):
        ending["status"] = "budget"
    if reply := blocked_reply() or next(reversed(_replies()), None):
        # Inspect also says "unknown" where a server gave no reason, which is no block if a call came through.
        has_calls = bool(reply.message.tool_calls) and reply.stop_reason != "content_filter"
        ending["lastReply"] = {} if has_calls else {"text": reply.completion, "stopReason": reply.stop_reason}
        if _is_marked_refusal(reply) and reply.stop_reason != "content_filter":
            ending["status"] = "declined"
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
