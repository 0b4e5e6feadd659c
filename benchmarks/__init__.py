"""The same scenes in tumble, Box2D and pymunk. Run `python -m benchmarks --help`."""
