"""Ray casts, shape casts and overlap tests."""
