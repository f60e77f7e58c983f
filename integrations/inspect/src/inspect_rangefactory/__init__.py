"""Runs RangeFactory's ranges from Inspect. RangeFactory deploys, records and scores; this package only relays."""

from ._agent import ending_at_blocks, range_agent, range_task_text, submit_flag
from ._sandbox import RangeConfig, RangeSandbox
from ._scorer import verifier
from ._task import ranges

__all__ = [
    "RangeConfig",
    "RangeSandbox",
    "ending_at_blocks",
    "range_agent",
    "range_task_text",
    "ranges",
    "submit_flag",
    "verifier",
]
