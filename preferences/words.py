"""How names, keys and values compare: without regard to case, spacing or Unicode form."""

import hashlib
import unicodedata


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def digest(*texts: str) -> int:
    """A number that stands for the folded texts, and fits a column and an index at any length."""
    joined = "\n".join(map(fold, texts)).encode()
    return int.from_bytes(hashlib.blake2b(joined, digest_size=8).digest(), signed=True)
