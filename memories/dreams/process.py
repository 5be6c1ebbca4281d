"""`python -m memories.dreams.process ID` runs one dream, if it is still waiting.

In a server's worker, a large dream would hold up requests: at 10,000 notes, Python's garbage
collector stops every thread for 200 ms.
"""

import os
import signal
import sys
import threading

import django


def end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)  # Another attempt will continue the dream.


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()
    django.setup()
    from memories.dreams.running import run, waiting

    for dream in waiting().filter(pk=sys.argv[1]):
        run(dream)
