"""Numbers and control values as people type them."""

import math
import re

from faceviz.learn.demo import Choice, Control, Demo, Value
from faceviz.learn.format.outline import Mistake, unknown

_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,3})?", re.IGNORECASE)


def read_number(text: str, unit: str = "") -> float:
    """Parse a number, which may be followed by its `unit`."""
    bare = text.strip().removesuffix(unit.strip()).strip().replace("−", "-")
    if not (_NUMBER.fullmatch(bare) and math.isfinite(float(bare))):
        raise Mistake(f"“{text.strip()[:40]}” is not a number. Write one such as 0.25.")
    return float(bare)


def read_control(demo: Demo, name: str) -> Control:
    if name.strip() not in demo.defaults:
        raise unknown(f"control of {demo.name} called", name.strip(), demo.defaults)
    return demo.control(name.strip())


def read_value(control: Control, text: str) -> Value:
    if isinstance(control, Choice):
        if text.strip() not in control.options:
            raise unknown(f"{control.name} called", text.strip(), control.options)
        return text.strip()
    wanted = read_number(text, control.unit)
    nearest = control.nearest(wanted)
    if not math.isclose(nearest, wanted, rel_tol=1e-5, abs_tol=1e-12):
        reach = f"{control.values[0]:g} to {control.values[-1]:g}"
        raise Mistake(f"{control.name} has no stop at {wanted:g}. It runs from {reach}; the nearest is {nearest:g}.")
    return nearest


def read_values(demo: Demo, text: str) -> dict[str, Value]:
    """The controls' values, from a text such as `size = 16, overlap = 50`."""
    values = {}
    for part in text.rstrip(", ").split(","):
        name, equals, value = part.partition("=")
        if not equals:
            raise Mistake(f"“{part.strip()[:40]}” sets nothing. Write name = value, with a point in decimals.")
        control = read_control(demo, name)
        if control.name in values:
            raise Mistake(f"{control.name} is set twice. Remove one of the two.")
        values[control.name] = read_value(control, value)
    return values
