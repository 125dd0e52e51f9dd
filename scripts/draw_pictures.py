"""Runs the examples of each guide, and saves the current figure wherever the text that follows shows a picture."""

import contextlib
import doctest
import io
import re
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt

GUIDES = Path(__file__).parents[1] / "docs" / "guides"


def draw(guide: Path) -> None:
    names: dict[str, object] = {}
    for piece in doctest.DocTestParser().parse(guide.read_text("utf-8")):
        if isinstance(piece, doctest.Example):
            if piece.exc_msg:
                continue
            with contextlib.redirect_stdout(io.StringIO()):
                exec(piece.source, names)
        elif picture := re.search(r"!\[[^\]]*\]\((.+\.png)\)", piece):
            plt.savefig(guide.parent / picture[1], dpi=90, metadata={"Software": None})
            plt.close("all")


if __name__ == "__main__":
    matplotlib.use("Agg")
    for guide in sorted(GUIDES.glob("*.md")):
        draw(guide)
