"""The Matplotlib renderer: still pictures, graphs, and the frames of an animation."""
