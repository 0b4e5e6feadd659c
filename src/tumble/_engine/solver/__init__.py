"""The solver for contacts and joints, on SIMD lanes."""
