"""The `longmemory` command: serve, or run a management command."""

import argparse
import os
import shutil
import sys

import django
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

from longmemory.core.errors import DomainError
from longmemory.core.faults import explain
from longmemory.server import metrics_folder

FLAGS = {
    "host": "address to listen on (default 127.0.0.1)",
    "port": "port to listen on (default 8080)",
    "data-dir": "folder that holds the data (default: your user data folder)",
    "workers": "worker processes (default: one a core, at most 8)",
    "accuracy": "default accuracy of a search: standard or high",
}
LIBRARIES = ("django", "rest_framework", "drf_spectacular")


def main(arguments: list[str] | None = None) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "longmemory.settings")
    os.umask(0o077)  # Whatever we write holds someone's memories.
    options, command = parse(sys.argv[1:] if arguments is None else arguments)
    for flag in FLAGS:
        if value := getattr(options, flag):
            os.environ["LM_" + flag.upper().replace("-", "_")] = value
    try:
        if command == ["help"]:
            list_commands()
        elif command:
            run_command(command)
        else:
            run_server(open_browser=not options.no_browser)
    except (ImproperlyConfigured, DomainError) as error:
        sys.exit(f"longmemory: {error}")
    except Exception as error:
        if cause := explain(error):
            sys.exit(f"longmemory: {cause}")
        raise


def parse(arguments: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Split our flags, which may stand anywhere, from a management command and its arguments."""
    flags = argparse.ArgumentParser("longmemory", add_help=False, allow_abbrev=False)
    for flag, meaning in FLAGS.items():
        flags.add_argument(f"--{flag}", dest=flag, help=meaning)
    flags.add_argument("--no-browser", action="store_true", help="don't open the console")
    options, command = flags.parse_known_args(arguments)
    if command and command[0].startswith("-"):
        argparse.ArgumentParser(
            "longmemory",
            parents=[flags],
            description="Serve the LongMemory API and console.",
            epilog="`longmemory NAME ...` runs a command; `longmemory help` lists them.",
            allow_abbrev=False,
        ).parse_args(arguments)
    return options, command


def list_commands() -> None:
    """Django's own list describes nothing, and most of it is for developing a project."""
    django.setup()
    print("`longmemory` alone starts the server. `longmemory NAME --help` explains a command.\n")
    for name, app in sorted(get_commands().items()):
        if not app.startswith(LIBRARIES):
            summary = load_command_class(app, name).help.partition(". ")[0].rstrip(".")
            print(f"  {name:18}{summary}")
    print("\nDjango's commands work too. `longmemory help --commands` names them all.")


def run_command(command: list[str]) -> None:
    from longmemory.config import read_config

    read_config()  # Django would hide a bad setting behind "Unknown command".
    execute_from_command_line(["longmemory", *command])
    if apps.ready:
        scrub_after_command()


def scrub_after_command() -> None:
    """If it erased something: no server may be running to do it."""
    from longmemory.core.db.scrubbing import requested_here

    if requested_here.is_set():
        from longmemory.maintenance import housekeeping

        housekeeping.tidy_up()


def run_server(*, open_browser: bool) -> None:
    folder, master = metrics_folder.create(), os.getpid()
    try:
        django.setup()
        from longmemory.server.server import serve

        serve(open_browser=open_browser)
    finally:
        if os.getpid() == master:  # A worker that ends passes through here too.
            shutil.rmtree(folder, ignore_errors=True)
