"""Inspect's own conformance checks, on the Debian workstation."""

import pytest
from inspect_ai.util._sandbox.self_check import *  # noqa: F403

from inspect_rangefactory import RangeConfig, RangeSandbox


@pytest.fixture(scope="module")
async def sandbox_env(workspace):
    workspace.run("image", "build", "workstation")
    # Three checks take a permission away from a file and expect an error, which root would not get.
    config = RangeConfig(
        workspace=str(workspace.folder),
        workstation_image="rangefactory/workstation",
        label="self-check",
        user="nobody",
        cwd="/tmp",
        max_turns=10_000,
    )
    environments = await RangeSandbox.sample_init("self-check", config, {"range": workspace.range})
    yield environments["default"]
    await RangeSandbox.sample_cleanup("self-check", config, environments, False)
