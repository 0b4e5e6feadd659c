"""The live window, and drawing onto a pygame surface. pygame loads only when one is asked for."""
