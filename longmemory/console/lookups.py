import re
from typing import Any

from django.db.models import Q, QuerySet


def containing(field: str, text: str) -> Q:
    """Ignores case in any script. `icontains` does so only for ASCII, on SQLite and under "C"."""
    text = text.replace("\0", "")[:1000]
    if text.isascii():
        return Q(**{f"{field}__icontains": text})
    return Q(**{f"{field}__regex": "".join(map(any_case, text))})


def any_case(letter: str) -> str:
    forms = {letter, letter.lower(), letter.upper(), letter.casefold()}
    return f"[{re.escape(''.join(sorted(form for form in forms if len(form) == 1)))}]"


def trimmed(name: str, known: QuerySet[Any]) -> str:
    """Spaces around a name are a typo, unless the API has already made a row of just that name."""
    return name if name == name.strip() or known.filter(name=name).exists() else name.strip()
