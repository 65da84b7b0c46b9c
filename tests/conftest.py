import os

import pytest
import torch
from hypothesis import HealthCheck, settings

import tinygrad_edu

# Seeded and quick by default. HYPOTHESIS_PROFILE=thorough searches afresh, and far longer.
common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=20, derandomize=True, **common)
settings.register_profile("glance", max_examples=4, derandomize=True, **common)
settings.register_profile("thorough", max_examples=400, **common)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

torch.set_num_threads(1)


@pytest.fixture
def threads():
    """Set our thread count for one test."""
    before = tinygrad_edu.get_num_threads()
    yield tinygrad_edu.set_num_threads
    tinygrad_edu.set_num_threads(before)
