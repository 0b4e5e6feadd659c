"""The result of a run, which needs no engine to be read, drawn or saved."""
