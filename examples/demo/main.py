"""Takes real public data through the library, prints the findings and writes the plots to demo-output/."""

import importlib
from pathlib import Path

import matplotlib

# Each part is a module in parts/ with a `run(folder)`; its docstring is its heading.
PARTS = [
    "moments",
    "dependence",
    "regression",
    "comparison",
    "bootstrap",
    "breaks",
    "smoothers",
    "local_smoothers",
    "series",
    "ensembles",
    "derivatives",
    "forecast",
    "dynamics",
    "surrogates",
]


def main() -> None:
    matplotlib.use("Agg")
    folder = Path("demo-output")
    folder.mkdir(exist_ok=True)
    for name in PARTS:
        part = importlib.import_module(f"parts.{name}")
        print(f"\n== {part.__doc__}")
        part.run(folder)
    print(f"\nThe plots are in {folder}/.")


if __name__ == "__main__":
    main()
