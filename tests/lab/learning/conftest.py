from pathlib import Path

import pytest

import tumble as tb


@pytest.fixture
def golden():
    """period = 2π·√(length / 9.81) and wave = sin(2·shift), for length 0.1 to 2 and shift ±1."""
    return Path(__file__).parent / "golden/model-1.safetensors"


@pytest.fixture
def model(golden):
    return tb.Surrogate.load(golden)
