"""Bodies' paths, the contacts and joints that hold them, islands and sleep."""
