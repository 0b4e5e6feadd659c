"""Ray casts, shape casts and overlap tests. They read a world and never write to it."""
