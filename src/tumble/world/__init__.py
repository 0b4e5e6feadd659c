"""Worlds of bodies, joints and sand: checks users' input, and owns the engine's arrays."""
