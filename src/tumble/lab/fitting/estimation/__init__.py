"""Least squares on tracks, with intervals that allow for drifting noise and for the camera."""
