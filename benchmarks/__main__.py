"""`python -m benchmarks DATA [NAME ...]` runs the named benchmarks, or all of them."""

import argparse
from importlib import import_module
from pathlib import Path

NAMES = [
    *(
        "context",
        "recall",
        "speed",
        "chats",
        "preferences",
        "stores",
        "documents",
        "passages",
        "shapes",
        "uploads",
        "keys",
    ),
    *("load", "crowd", "erasure", "console", "monitoring", "dreams", "client"),
]

parser = argparse.ArgumentParser("make bench", description="docs/figures.md describes each one.")
parser.add_argument("data", type=Path, help="a folder with chats/, passages/ and files/")
parser.add_argument("names", nargs="*", help=", ".join(NAMES))
arguments = parser.parse_args()
for name in arguments.names or NAMES:
    benchmark = import_module(f"benchmarks.{name}")
    print(f"\n== {name}: {benchmark.__doc__.splitlines()[0]}", flush=True)
    benchmark.run(arguments.data)
