"""The standard experiments, which need no guess. `analysis.fit_experiment` is the way in."""
