"""Drag laws and fluids."""
