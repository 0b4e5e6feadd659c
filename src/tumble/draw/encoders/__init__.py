"""Frames of pixels, written as a GIF or an MP4."""
