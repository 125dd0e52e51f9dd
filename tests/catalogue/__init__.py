"""Every public function, with a way to make input for it. A module a family holds its `CASES`.

The hard-input sweeps in tests/sweeps and the speed sweep in benches/peers/sweep.py run on this list.
"""

import importlib
import pkgutil


def cases():
    """Each case by its name, which is family-function-variant."""
    found = {}
    for module in pkgutil.iter_modules(__path__):
        for case in getattr(importlib.import_module(f"catalogue.{module.name}"), "CASES", ()):
            name = "-".join(filter(None, [module.name, case.function.__name__, case.variant.replace(" ", "_")]))
            assert name not in found, f"two cases are named {name}"
            found[name] = case
    return found
