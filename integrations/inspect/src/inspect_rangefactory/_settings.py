"""The settings of Inspect under which a sample runs. RangeFactory never pools runs that differ in them."""

import json
from hashlib import sha256
from typing import Any

from inspect_ai.model import GenerateConfig, get_model
from inspect_ai.model._generate_config import active_generate_config
from inspect_ai.util import sample_limits

from ._stream import Json

# These say how a request is delivered, and not what it asks.
DELIVERY = {
    *("max_retries", "timeout", "attempt_timeout", "stream_idle_timeout"),
    *("max_connections", "adaptive_connections", "batch", "cache", "cache_prompt"),
}
LIMITS = ("message", "turn", "token", "cost", "time", "working")
MAX_PLAIN_LENGTH = 100


def generate_config() -> GenerateConfig:
    """The model's own, under that of the task and the evaluation."""
    return get_model().config.merge(active_generate_config())


def _plain(value: Any) -> Any:
    """Headers and extra fields may hold a key, so what is not short and plain becomes a digest."""
    is_short_text = isinstance(value, str) and 0 < len(value) <= MAX_PLAIN_LENGTH and value.isprintable()
    if is_short_text or isinstance(value, int | float):
        return value
    return f"digest-{sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]}"


def settings_seen() -> Json:
    limits = sample_limits()
    settings = {
        "model": str(get_model()),
        **generate_config().model_dump(mode="json", exclude=DELIVERY),
        **{f"{name}_limit": getattr(limits, name).limit for name in LIMITS},
    }
    return {name: _plain(value) for name, value in settings.items() if value is not None}
