"""Print the benchmark tables as Markdown.

Examples:
  python -m benchmarks
  python -m benchmarks speed --scene circles_5000 --engine tumble --engine box2d --steps 100
"""

import argparse

from benchmarks import core, scaling, speed
from benchmarks.engines import ENGINES, load_engine
from benchmarks.report import machine

TABLES = ("core", "speed", "scaling")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("table", nargs="?", choices=TABLES, help="default: all three")
    parser.add_argument(
        "--scene",
        action="append",
        choices=list(core.CASES | speed.CASES),
        metavar="NAME",
        help=f"only this row; repeat for more\ncore: {', '.join(core.CASES)}\n"
        f"speed: {', '.join(speed.CASES)}",
    )
    parser.add_argument(
        "--engine",
        action="append",
        type=str.lower,
        choices=[name.lower() for name in ENGINES],
        help="only this engine; repeat for more",
    )
    parser.add_argument("--steps", type=int, default=500, help="steps to time (default: 500)")
    return parser


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    if options.steps < 1:
        parser.error(f"--steps is {options.steps}. Give 1 or more.")
    engines = [name for name in ENGINES if not options.engine or name.lower() in options.engine]
    for name in engines:
        try:
            load_engine(name)
        except ModuleNotFoundError as error:
            parser.error(f"{error.name} is missing. In the checkout, run: pip install '.[bench]'")

    rows = {"core": list(core.CASES), "speed": list(speed.CASES), "scaling": ["circles_5000"]}
    chosen = {
        table: [name for name in names if not options.scene or name in options.scene]
        for table, names in rows.items()
        if options.table in (None, table)
    }
    for name in options.scene or []:
        if not any(name in names for names in chosen.values()):
            parser.error(f"{options.table} has no {name}. It has {', '.join(rows[options.table])}.")

    print("# Speed and accuracy\n")
    print("`python -m benchmarks > docs/benchmarks.md` makes this page, all in one run.\n")
    print(machine())
    if chosen.get("core"):
        core.report(chosen["core"], engines)
    if chosen.get("speed"):
        speed.report(chosen["speed"], engines, options.steps)
    if chosen.get("scaling"):
        scaling.report(
            [name for name in engines if options.engine or name != "pymunk"], options.steps
        )


if __name__ == "__main__":
    main()
