"""Compiled kernels and the records they share. Nothing here allocates or raises."""
