"""The files that hold worlds and recordings."""
