"""The engines under comparison. Each loads only when it is asked for."""

from importlib import import_module

from benchmarks.scene import Engine

ENGINES = {"tumble": "in_tumble", "Box2D": "in_box2d", "pymunk": "in_pymunk"}


def load_engine(name: str) -> Engine:
    engine: Engine = import_module(f"{__name__}.{ENGINES[name]}").Simulation
    return engine
