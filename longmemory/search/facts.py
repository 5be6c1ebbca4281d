"""What a store's memories suggest holds now."""

from typing import NamedTuple

from longmemory.search.storage import tables
from longmemory.search.storage.corpus import Corpus
from longmemory.search.understanding.areas import AREA_PHRASES
from longmemory.search.understanding.changes import VERY_LIKELY

NEWEST = 5000  # entries that are read


class Fact(NamedTuple):
    ref: int
    area: str  # Empty where none stands out.
    replaced: list[int]  # the refs that it very likely ends, directly or not, newest first


def current_facts(scope_id: int) -> list[Fact]:
    """The lasting facts that nothing very likely ends, newest first."""
    ids = [tables.last_ids(scope.ids, NEWEST) for scope in tables.states([scope_id])]
    if not (rows := tables.rows_of(ids[0]) if ids else []):
        return []
    corpus = Corpus.of(rows)
    facts, refs = corpus.facts, corpus.entries.ref.tolist()
    replaced: dict[int, list[int]] = {row: [] for row in facts.rows.tolist()}
    for old in facts.rows.tolist():
        chance, new = facts.likely_successors.get(old, [(0.0, old)])[0]
        if chance > VERY_LIKELY:
            replaced[new] = [refs[old], *replaced.pop(old), *replaced[new]]
    areas = [*AREA_PHRASES, ""]
    found = {
        refs[row]: Fact(refs[row], areas[facts.main_areas[row]], ended)
        for row, ended in reversed(replaced.items())
        if ended or facts.probability[row] > 0.5
    }
    return list(found.values())
