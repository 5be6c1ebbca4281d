import os
import subprocess
import sys
from typing import Any


def start_module(
    *arguments: object, variables: dict[str, str] | None = None, **options: Any
) -> subprocess.Popen[Any]:
    """Run `python -m ARGUMENTS` with the modules that this process sees, and pipes to talk by."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | (variables or {})
    command = [sys.executable, "-P", "-m", *map(str, arguments)]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, **pipes | options)
