"""`supervisor.py LOCK COMMAND...` runs the command until no other process holds the lock file."""

import fcntl
import os
import signal
import subprocess
import sys
import threading


def supervise(lock: str, *command: str) -> int:
    clients = os.open(lock, os.O_RDONLY)  # Never closed, so a new client waits for our end.
    server = subprocess.Popen(command)

    def stop_when_unused() -> None:
        fcntl.flock(clients, fcntl.LOCK_EX)
        server.terminate()

    signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    threading.Thread(target=stop_when_unused, daemon=True).start()
    return server.wait()


if __name__ == "__main__":
    sys.exit(supervise(*sys.argv[1:]))
