"""Writes a section of docs/accuracy.md. Each other script here measures one, and `make accuracy` runs them."""

import re
from collections.abc import Iterable
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "accuracy.md"


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    header = list(header)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def publish(heading: str, markdown: str) -> None:
    """Replaces the section under `## heading`, or adds it at the end."""
    section = f"## {heading}\n\n{markdown.strip()}\n\n"
    pattern = f"^## {re.escape(heading)}\n.*?(?=^## |\\Z)"
    page, found = re.subn(pattern, lambda _: section, PAGE.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    PAGE.write_text((page if found else f"{page}\n{section}").rstrip() + "\n", "utf-8")
