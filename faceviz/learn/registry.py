"""Every demo by its name."""

import functools
import importlib
import pkgutil

from faceviz.learn import demos
from faceviz.learn.demo import Demo


@functools.cache
def all_demos() -> dict[str, Demo]:
    modules = (
        importlib.import_module(each.name) for each in pkgutil.walk_packages(demos.__path__, f"{demos.__name__}.")
    )
    return {demo.name: demo for module in modules for demo in getattr(module, "DEMOS", ())}
