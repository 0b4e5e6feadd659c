"""Continuous collision: find each impact's time, and resolve them in order."""
