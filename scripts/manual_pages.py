"""A MkDocs hook that adds the pages made from other files: the home page, and the reference from the docstrings."""

import re
import sys
from collections import defaultdict
from pathlib import Path

from mkdocs.structure.files import File

import nns_rs

README = Path(__file__).parents[1] / "README.md"
SUBMODULES = ["nns_rs.sklearn", "nns_rs.dask"]


def reference_pages() -> dict[str, str]:
    families = defaultdict(list)
    # Functions come before the classes of their results.
    for name in sorted(nns_rs.__all__, key=lambda name: (name[0].isupper(), name)):
        item = getattr(nns_rs, name)
        home = next(key for key, module in sys.modules.items() if key.startswith("nns_rs._") and defines(module, item))
        families[home.split(".")[1].removeprefix("_")].append(f"::: nns_rs.{name}")
    titles = {"base": "Settings and shared results"}
    pages = {family: [f"# {titles.get(family, family.capitalize())}", *items] for family, items in families.items()}
    for module in SUBMODULES:
        options = "{show_root_heading: false, show_root_toc_entry: false, show_bases: false}"
        pages[module.split(".")[1]] = [f"# {module}", f"::: {module}\n    options: {options}"]
    return {f"reference/{family}.md": "\n\n".join(parts) for family, parts in pages.items()}


def defines(module, item) -> bool:
    is_at_home = item.__module__ in (module.__name__, "nns_rs")
    return is_at_home and vars(module).get(item.__name__) is item


def on_files(files, config):
    # The site has docs/ as its root, and none of the other files.
    home = re.sub(r"\[([^\]]+)\]\((?!docs/|https?:)[^)]+\)", r"`\1`", README.read_text("utf-8")).replace(
        "](docs/", "]("
    )
    for path, text in {"index.md": home, **reference_pages()}.items():
        files.append(File.generated(config, path, content=text))
    return files
