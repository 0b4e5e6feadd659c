"""What pyproject.toml asks pip for."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}
OTHERS = [INTEL_MAC | {"platform_machine": "arm64"}, INTEL_MAC | {"sys_platform": "linux"}]


def required(lines, platform):
    return [
        one for one in map(Requirement, lines) if not one.marker or one.marker.evaluate(platform)
    ]


def numba_versions(platform):
    limits = [one for one in required(PROJECT["dependencies"], platform) if one.name == "numba"]
    return [n for n in range(100) if all(f"0.{n}.1" in one.specifier for one in limits)]


def extras_in_all(platform):
    lines = PROJECT["optional-dependencies"]["all"]
    return {extra for one in required(lines, platform) for extra in one.extras}


def test_an_intel_mac_is_asked_only_for_what_has_wheels_there():
    assert numba_versions(INTEL_MAC) == [62]
    assert extras_in_all(INTEL_MAC) == extras_in_all(OTHERS[0]) - {"learn"}


@pytest.mark.parametrize("platform", OTHERS)
def test_other_platforms_get_everything_and_no_numba_newer_than_was_tested(platform):
    assert max(numba_versions(platform)) == 68
    assert "learn" in extras_in_all(platform)
