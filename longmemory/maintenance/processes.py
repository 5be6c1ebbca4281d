import os
import subprocess
import sys
from typing import Any


def start_module(
    *arguments: str, variables: dict[str, str] | None = None, **options: Any
) -> subprocess.Popen[str]:
    """Run `python -m ARGUMENTS` with the modules that this process sees."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | (variables or {})
    command = [sys.executable, "-P", "-m", *arguments]
    return subprocess.Popen(command, env=environment, text=True, **options)
