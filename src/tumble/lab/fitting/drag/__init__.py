"""Which drag law a measured track obeys, and how sure that is. `analysis.fit` is the way in."""
