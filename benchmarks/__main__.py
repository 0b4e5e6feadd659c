"""Print the benchmark tables as Markdown.

Examples:
  python -m benchmarks
  python -m benchmarks speed --scene circles_5000 --engine tumble --engine box2d --steps 100
"""

import argparse

from benchmarks import (
    company,
    core,
    drawing,
    fitting,
    flight,
    hard,
    ledger,
    sand_speed,
    sand_validation,
    scaling,
    speed,
)
from benchmarks.engines import ENGINES, load_engine
from benchmarks.report import machine

ROWS = {
    "core": list(core.CASES),
    "hard": list(hard.CASES),
    "ledger": ledger.CASES,
    "speed": list(speed.CASES),
    "company": [],
    "scaling": ["circles_5000"],
    "sand": list(sand_speed.CASES),
    "sand-laws": list(sand_validation.LAWS),
    "flight": [],
    "fitting": [],
    "drawing": [],
}
"""Each table, and the rows that can be asked for by name."""
WITH_PEERS = ("core", "hard", "speed", "scaling", "sand")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("table", nargs="?", choices=list(ROWS), help="default: all")
    parser.add_argument(
        "--scene",
        action="append",
        choices=sorted({name for names in ROWS.values() for name in names}),
        metavar="NAME",
        help="only this row; repeat for more\n"
        + "\n".join(f"{table}: {', '.join(names)}" for table, names in ROWS.items() if names),
    )
    parser.add_argument(
        "--engine",
        action="append",
        type=str.lower,
        choices=[name.lower() for name in ENGINES],
        help="only this engine; repeat for more",
    )
    parser.add_argument("--steps", type=int, default=500, help="steps to time (default: 500)")
    parser.add_argument("--tracks", type=int, default=100, help="tracks to fit (default: 100)")
    return parser


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    for count in "steps", "tracks":
        if getattr(options, count) < 1:
            parser.error(f"--{count} is {getattr(options, count)}. Give 1 or more.")
    engines = [name for name in ENGINES if not options.engine or name.lower() in options.engine]
    for name in engines if options.table in (None, *WITH_PEERS) else []:
        try:
            load_engine(name)
        except ModuleNotFoundError as error:
            parser.error(f"{error.name} is missing. In the checkout, run: pip install '.[bench]'")

    chosen = {
        table: [name for name in names if not options.scene or name in options.scene]
        for table, names in ROWS.items()
        if options.table in (None, table)
    }
    for name in options.scene or []:
        if not any(name in names for names in chosen.values()):
            known = ", ".join(ROWS[options.table])
            remedy = f"It has {known}." if known else "Leave out --scene."
            parser.error(f"{options.table} has no {name}. {remedy}")

    print("# Speed and accuracy\n")
    print("`python -m benchmarks` prints these tables. Each measures its engines in one run.\n")
    print(machine())
    if chosen.get("core"):
        core.report(chosen["core"], engines)
    if chosen.get("hard"):
        hard.report(chosen["hard"], engines)
    if chosen.get("ledger") and "tumble" in engines:
        ledger.report(chosen["ledger"], options.steps)
    if chosen.get("speed"):
        speed.report(chosen["speed"], engines, options.steps)
    if chosen.get("scaling"):
        scaling.report(
            [name for name in engines if options.engine or name != "pymunk"], options.steps
        )
    if chosen.get("sand") and "tumble" in engines:
        sand_speed.report(chosen["sand"], "Box2D" in engines, min(options.steps, 60))
    if chosen.get("sand-laws") and "tumble" in engines:
        sand_validation.report(chosen["sand-laws"])
    if not options.scene and "tumble" in engines:
        if "company" in chosen:
            company.report(min(options.steps, 200))
        if "flight" in chosen:
            flight.report()
        if "fitting" in chosen:
            fitting.report(options.tracks)
        if "drawing" in chosen:
            drawing.report()


if __name__ == "__main__":
    main()
