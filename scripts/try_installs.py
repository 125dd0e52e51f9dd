"""Installs nns-rs as users do, each time in a new environment outside the checkout, and runs the demo there."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
# The builds share their compiled dependencies, and nothing else of the checkout.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in {"PYO3_PYTHON", "PYTHONPATH", "VIRTUAL_ENV"}
} | {"CARGO_TARGET_DIR": str(ROOT / "target")}


def run(*command: object, folder: Path) -> None:
    subprocess.run([str(word) for word in command], cwd=folder, env=ENVIRONMENT, check=True)


def install(interpreter: str, folder: Path, *requirements: object) -> Path:
    """The Python of a new environment that has the requirements."""
    run(interpreter, "-m", "venv", folder / "venv", folder=folder)
    python = folder / "venv" / "bin" / "python"
    run(python, "-m", "pip", "install", "--quiet", "pip>=25.1", folder=folder)
    run(python, "-m", "pip", "install", "--quiet", *requirements, folder=folder)
    return python


def try_demo(source: object, folder: Path) -> None:
    folder.mkdir()
    # Cargo would take an earlier build of the crate for that of these sources.
    run("cargo", "clean", "--quiet", "--release", "--package", "nns-rs", folder=ROOT)
    python = install(sys.executable, folder, source)
    run(python, "-c", "import nns_rs; assert nns_rs.lpm(2, 5, [1, 2, 4, 8, 16]) == 5.2", folder=folder)
    run(python, "-m", "pip", "install", "--quiet", "--group", f"{ROOT / 'pyproject.toml'}:demo", folder=folder)
    run(python, shutil.copytree(ROOT / "examples" / "demo", folder / "demo") / "main.py", folder=folder)


def try_oldest(interpreter: str, wheel: Path, folder: Path) -> None:
    bounds = [requirement.replace(">=", "==") for requirement in PROJECT["project"]["dependencies"]]
    python = install(interpreter, folder, wheel, *bounds, "--group", f"{ROOT / 'pyproject.toml'}:test")
    run(python, "-m", "pytest", "--quiet", "--numprocesses", "auto", "--dist", "loadgroup", "tests", folder=ROOT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--oldest", metavar="PYTHON", help="instead, run the tests with the lowest bounds on this Python"
    )
    oldest = parser.parse_args().oldest
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        maturin = Path(sys.executable).with_name("maturin")
        run(maturin, "build", "--release", "--quiet", "--out", folder, folder=ROOT)
        (wheel,) = folder.glob("*.whl")
        if oldest:
            return try_oldest(oldest, wheel, folder)
        run(maturin, "sdist", "--out", folder, folder=ROOT)
        (sdist,) = folder.glob("*.tar.gz")
        for route, source in {"wheel": wheel, "sdist": sdist, "git": f"git+{ROOT.as_uri()}"}.items():
            try_demo(source, folder / route)
            print(f"The demo runs from the {route} install.")


if __name__ == "__main__":
    main()
