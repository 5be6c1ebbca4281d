"""What the index holds of a passage."""

from documents.models import Passage
from documents.readers.sections import Excerpt
from longmemory.search import services as index


def analyse(passage: Passage | Excerpt) -> index.Analysed:
    """A heading's words find every passage under it, not only the first."""
    heading, text = passage.heading, passage.text
    return index.analyse(f"{heading}\n{text}" if heading and heading not in text else text)
