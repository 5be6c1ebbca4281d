"""The folder through which the workers of one server add up their metrics."""

import fcntl
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

PREFIX = "longmemory-metrics-"
# In memory where the system offers it: writing to a mapped file on a full disk kills the process.
PARENT = Path("/dev/shm" if os.access("/dev/shm", os.W_OK) else tempfile.gettempdir())


def create() -> Path:
    """Call before prometheus_client is imported, which is when it reads the variable."""
    for other in PARENT.glob(f"{PREFIX}*"):
        remove_if_abandoned(other)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=PARENT))
    fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_SH)  # Held until the server ends.
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)
    return folder


def remove_if_abandoned(folder: Path) -> None:
    """A server that was killed leaves its folder behind. A new one may not be locked yet."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            if time.time() - folder.stat().st_mtime > 60:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)
        finally:
            os.close(descriptor)
