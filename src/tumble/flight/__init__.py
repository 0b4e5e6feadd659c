"""One object thrown over flat ground."""
