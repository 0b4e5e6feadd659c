"""Scenes: worlds described in TOML."""
