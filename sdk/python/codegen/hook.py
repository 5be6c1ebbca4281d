"""Generates the client whenever the package is built from a checkout."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Generate(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not Path(self.root, "PKG-INFO").exists():  # An sdist holds the generated files.
            subprocess.run([sys.executable, Path(self.root, "codegen", "generate.py")], check=True)
