import pytest


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """For kernels that a test defines, whose source the cache's key does not cover."""
    monkeypatch.setattr("tumble._jit.cache.cache_folder", lambda: tmp_path)
