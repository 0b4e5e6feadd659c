"""Following objects through a video, and drawing on it."""
