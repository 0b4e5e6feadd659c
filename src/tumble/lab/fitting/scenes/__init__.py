"""Fitting any world, by running it again and again. `analysis.fit_scene` is the way in."""
