from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator


@cache
def api_description() -> Any:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
