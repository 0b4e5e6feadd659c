import pytest

from tumble.scenes.scene import load_scene


@pytest.fixture
def load(tmp_path):
    """Load a scene from the text or the bytes of its file."""

    def load(content, overrides=None):
        path = tmp_path / "mine.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_scene(path, overrides)

    return load
