"""Races nns_rs against its peers, and writes each family's table into docs/performance.md.

A family is a module in races/ whose `races()` yields its workloads.
"""

import argparse
import importlib
import re
from collections.abc import Iterator
from pathlib import Path

from harness import Race, best_time, duration, figure, peak_memory

HERE = Path(__file__).parent
PAGE = HERE.parents[1] / "docs" / "performance.md"
HEADER = ["| workload | ours | peak memory | peer | its time | ratio | goal |", "| --- " * 7 + "|"]


def rows(race: Race) -> Iterator[str]:
    seconds, answer = best_time(race.ours)
    memory = peak_memory(race.ours)
    size = "" if memory is None else "< 1 MB" if memory < 1e6 else f"{figure(memory / 1e6)} MB"
    ours = f"| {race.name} | {duration(seconds)} | {size} |"
    if not race.peers:
        yield f"{ours} | | | |"
    for peer in race.peers:
        goal = f"{figure(peer.goal)}×" if peer.goal else ""
        if measured := peer.measure():
            peer_seconds, peer_answer = measured
            if peer.check:
                peer.check(answer, peer_answer)
            ratio = peer_seconds / seconds
            missed = " (missed)" if peer.goal and ratio < peer.goal else ""
            yield f"{ours} {peer.name} | {duration(peer_seconds)} | {figure(ratio)}× | {goal}{missed} |"
        else:
            yield f"{ours} {peer.name} | not installed | | {goal} |"
        ours = "| | | |"


def publish(family: str, table: list[str]) -> None:
    """Replaces the family's section of the page, or adds it at the end."""
    heading = f"### {family.replace('_', ' ').capitalize()}\n"
    section = heading + "\n" + "\n".join(table) + "\n\n"
    page, found = re.subn(f"{heading}\n(\\|.*\n)*\n?", lambda _: section, PAGE.read_text("utf-8"))
    PAGE.write_text((page if found else f"{page}\n{section}").rstrip() + "\n", "utf-8")


def main() -> None:
    known = sorted(path.stem for path in (HERE / "races").glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"any of {', '.join(known)} (default: all)")
    parser.add_argument("-k", metavar="REGEX", help="only print the workloads that match; write nothing")
    arguments = parser.parse_args()
    for family in arguments.families or known:
        table = list(HEADER)
        for race in importlib.import_module(f"races.{family}").races():
            if re.search(arguments.k or "", race.name):
                for row in rows(race):
                    print(row, flush=True)
                    table.append(row)
        if arguments.k is None:
            publish(family, table)


if __name__ == "__main__":
    main()
