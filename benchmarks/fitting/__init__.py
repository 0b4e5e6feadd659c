"""How often the fits are right, on tracks that are simulated with none of tumble's physics."""

from benchmarks.fitting import experiments, throws


def report(tracks: int = 100) -> None:
    throws.report(tracks)
    experiments.report(tracks)
