"""The file that holds a world."""
