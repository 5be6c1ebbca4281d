"""What the index holds of a passage."""

from collections.abc import Iterator

from documents.models import Passage
from documents.readers.sections import Excerpt
from longmemory.index import services as index


def analyse(passage: Passage | Excerpt) -> index.Analysed:
    """A heading's words find every passage under it, not only the first."""
    heading, text = passage.heading, passage.text
    return index.analyse(f"{heading}\n{text}" if heading and heading not in text else text)


def index_items(scope_id: int) -> Iterator[index.Item]:
    """All that a collection's scope should hold, hidden documents' passages included."""
    passages = Passage.objects.filter(document__collection__scope_id=scope_id).order_by("id")
    last = 0
    while batch := list(passages.filter(id__gt=last)[:500]):
        yield from (index.Item(passage.id, analyse(passage)) for passage in batch)
        last = batch[-1].id
