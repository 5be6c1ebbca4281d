#!/usr/bin/env python3
"""Run a management command, as `longmemory NAME` does."""

import sys

from longmemory.cli import main

if __name__ == "__main__":
    main(sys.argv[1:] or ["help"])
