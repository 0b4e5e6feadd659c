"""tumble: a 2D physics engine and laboratory that is right by default."""

import lazy_loader

# The names of __init__.pyi load on first use, so that `tumble --help` does not wait for Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
