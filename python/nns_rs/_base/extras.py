"""Optional libraries, imported when first used."""

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    """Imports a module that an extra provides, or says how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        library = module.partition(".")[0]
        raise ImportError(f"this needs {library}: install nns-rs with its extra, nns-rs[{extra}]") from error
