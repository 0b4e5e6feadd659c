"""How kernels are run: on threads, compiled in parts, and timed."""
