"""The flags that `create_tenant` and `change_tenant` share."""

from argparse import SUPPRESS, ArgumentParser
from typing import Any

from longmemory.tenants.services import Terms

FLAGS = {
    "--rate-rps": (float, "requests a second; 0, as for a new tenant, means no limit"),
    "--retention-days": (int, "days to keep past versions; 30 for a new tenant"),
    "--search-log-days": (int, "days to keep searches; 0, as for a new tenant, logs none"),
}


def add_terms(parser: ArgumentParser) -> None:
    for flag, (kind, meaning) in FLAGS.items():
        parser.add_argument(flag, type=kind, default=SUPPRESS, help=meaning)


def given_terms(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in Terms.__annotations__ if name in options}
