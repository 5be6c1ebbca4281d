"""What the index holds of a passage. Pure, so that another process can work it out."""

from longmemory.search.text import analysis


def analyse(name: str, heading: str | None, text: str) -> analysis.Analysed:
    """A heading's words find every passage under it, not only the first."""
    return analysis.analyse(f"{heading}\n{text}" if heading and heading not in text else text)
