"""Worlds of rigid bodies, and their recordings."""
