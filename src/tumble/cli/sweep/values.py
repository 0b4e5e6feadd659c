"""Reading `--vary KEY=VALUES`."""

import math
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

import numpy as np

from tumble._checks import check_size
from tumble.errors import InputError
from tumble.lab.sweeping.plan import Plan, make_plan
from tumble.scenes.keywords import blame
from tumble.scenes.overrides import parse_setting

_FORMS = "Write KEY=FIRST:LAST:STEP, as in angle_deg=10:89:1, or KEY=A,B,C."


def read_plan(varied: list[str], samples: int | None, seed: int) -> Plan:
    """Ranges are sampled together, and each sample is run with every combination of the lists."""
    ranges: dict[str, Any] = {}
    lists: dict[str, Any] = {}
    for option in varied:
        key, _, text = (part.strip() for part in option.partition("="))
        with blame(f"--vary {option}"):
            if not key or not text:
                raise InputError(_FORMS)
            if key in ranges or key in lists:
                raise InputError(f"{key} is varied twice. Give all its values at once.")
            if ":" not in text:
                lists[key] = _listed(key, text)
            elif text.count(":") == 2:
                lists[key] = _stepped(*map(_number, text.split(":")))
            elif text.count(":") == 1 and samples is not None:
                ranges[key] = [float(_number(end)) for end in text.split(":")]
            else:
                raise InputError(f"{_FORMS} LOW:HIGH needs --samples.")
    if samples is not None and not ranges:
        raise InputError("--samples needs a range to sample, as in --vary speed=5:40.")
    sampled = make_plan(ranges, samples, seed).factors if ranges else []
    return Plan(sampled + (make_plan(lists).factors if lists else []))


def _listed(key: str, text: str) -> list[object]:
    if any(bracket in text for bracket in "[({"):
        raise InputError(f"Leave out the brackets. Vary half of a pair as {key}.x or {key}.y.")
    if not all(item.strip() for item in text.split(",")):
        raise InputError("One of its values is empty. Remove the spare comma.")
    return [parse_setting(f"{key}={item}")[1] for item in text.split(",")]


def _number(text: str) -> Fraction:
    try:
        if "/" in text or abs(Decimal(text).adjusted()) < 100:
            return Fraction(text)
    except (ValueError, ZeroDivisionError, InvalidOperation):
        pass
    raise InputError(f"{text!r} is not a number from 1e-99 to 1e99. {_FORMS}")


def _stepped(first: Fraction, last: Fraction, step: Fraction) -> Any:
    """Exact arithmetic, so that 0.1:0.3:0.1 ends on 0.3. Whole numbers stay whole."""
    if not step or (last - first) / step < 0:
        raise InputError(f"Steps of {float(step):g} never get there. {_FORMS}")
    count = (last - first) // step + 1
    check_size(8 * count, "Take longer steps")
    scale = math.lcm(first.denominator, step.denominator)
    scaled = range(int(first * scale), int((first + count * step) * scale), int(step * scale))
    whole = scale == 1 and max(abs(first), abs(last)) < 2**63
    return np.array(scaled if whole else [one / scale for one in scaled])
