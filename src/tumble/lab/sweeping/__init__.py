"""Running a function over many rows, on many cores or machines."""
