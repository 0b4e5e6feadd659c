"""As many numbers in single precision as one of this processor's registers holds.

A loop with many live values spills them if each takes two registers.
"""

import platform
from typing import TYPE_CHECKING

from tumble._jit.lanes import Quad, Singles
from tumble._jit.rows import IndexQuad, IndexSingles, dtype_of

if not TYPE_CHECKING and platform.machine().lower() in ("aarch64", "arm64"):
    Register, IndexRegister = Quad, IndexQuad
else:
    Register = Singles
    IndexRegister = IndexSingles

(REGISTER_LANES,) = dtype_of(Register).shape
REGISTER_SHIFT = REGISTER_LANES.bit_length() - 1
