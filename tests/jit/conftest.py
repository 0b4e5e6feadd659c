import pytest

from tumble._jit import cache


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """For kernels that a test defines, whose source the cache's key does not cover."""
    monkeypatch.setenv("TUMBLE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "unsaved", [])
    cache.cache_folder.cache_clear()
    cache._say_once.cache_clear()
    yield cache.cache_folder()
    cache.cache_folder.cache_clear()
