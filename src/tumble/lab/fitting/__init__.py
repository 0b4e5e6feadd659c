"""From measured tracks to the parameters of a throw, of a standard experiment or of any scene."""
