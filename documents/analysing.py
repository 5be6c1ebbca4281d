"""Analyse passages for the index, a batch at a time.

A large upload's are analysed in a child process while the last batch is written. That takes about
half the time, and leaves the worker's interpreter to other requests.
"""

import os
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from documents import indexing
from documents.readers.isolation import NICENESS, start_child
from longmemory.search.text.analysis import Analysed

Batch = list[tuple[str, str | None, str]]  # Each passage's document name, heading and text.

MANY_PASSAGES = 2000  # Fewer take less time than starting a process.
_children = threading.BoundedSemaphore(2)


@contextmanager
def analysed(batches: list[Batch]) -> Iterator[Iterator[list[Analysed]]]:
    if sum(map(len, batches)) < MANY_PASSAGES:
        yield map(_analyse, batches)
        return
    with _children, start_child(__name__, len(batches)) as child:
        try:
            questions, answers = child.stdin, child.stdout
            assert questions and answers
            with questions:
                for batch in batches:
                    pickle.dump(batch, questions)
            yield (pickle.load(answers) for _ in batches)
        finally:
            child.kill()


def _analyse(batch: Batch) -> list[Analysed]:
    return [indexing.analyse(*passage) for passage in batch]


def _answer_parent() -> None:
    batches = [pickle.load(sys.stdin.buffer) for _ in range(int(sys.argv[1]))]
    for batch in batches:
        pickle.dump(_analyse(batch), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    os.nice(NICENESS)
    _answer_parent()
