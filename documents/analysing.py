"""Analyse passages for the index, a batch at a time.

A large upload's are analysed in child processes while earlier batches are written. That uses a
second core, and leaves the worker's interpreter to other requests.
"""

import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice

from documents import indexing
from longmemory.core.processes import start_module
from longmemory.search.text.analysis import Analysed

Batch = list[tuple[str, str | None, str]]  # Each passage's document name, heading and text.

MANY_PASSAGES = 2000  # Fewer take less time than starting a process.
_CHILDREN = 2  # For ten times as many. More would only wait for the writes.
_uploads = threading.BoundedSemaphore(2)  # Each child takes about 150 MB.


@contextmanager
def analysed(batches: list[Batch]) -> Iterator[Iterator[list[Analysed]]]:
    if (passages := sum(map(len, batches))) < MANY_PASSAGES:
        yield map(_analyse, batches)
        return
    count = _CHILDREN if passages >= 10 * MANY_PASSAGES else 1
    shares = [batches[first::count] for first in range(count)]
    with _uploads, ExitStack() as stack:
        children = [stack.enter_context(start_module(__name__, len(share))) for share in shares]
        for child in children:
            stack.callback(child.kill)
        answers = []
        for child, share in zip(children, shares, strict=True):
            assert child.stdin and child.stdout
            with child.stdin as questions:
                for batch in share:
                    pickle.dump(batch, questions)
            answers.append(child.stdout)
        yield map(pickle.load, islice(cycle(answers), len(batches)))


def _analyse(batch: Batch) -> list[Analysed]:
    return [indexing.analyse(*passage) for passage in batch]


def _answer_parent() -> None:
    batches = [pickle.load(sys.stdin.buffer) for _ in range(int(sys.argv[1]))]
    for batch in batches:
        pickle.dump(_analyse(batch), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _answer_parent()
