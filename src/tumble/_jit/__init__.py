"""What Numba needs to compile the engine: its options, a cache, and three kinds of value."""
