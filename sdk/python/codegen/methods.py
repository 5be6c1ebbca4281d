"""The source of `routes.py`: for each operation, a method that takes its fields as arguments."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

HEADER = '''"""Generated from openapi.json by codegen/generate.py. Do not edit."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal

from . import models
from .calls import OMITTED, Call
from .connection import Connection
'''
# Besides those of the path, these arguments may be given by position.
POSITIONAL = {"save": ["user_id", "memories"], "search": ["user_id", "query"]}
TIMES = {"at", "before", "since", "occurred_at", "expires_at"}
TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "null": "None",
    "object": "Mapping[str, Any]",
}


class Field(NamedTuple):
    name: str
    place: str  # path, query or body
    schema: dict[str, Any]
    is_required: bool

    @property
    def argument(self) -> str:
        return re.sub(r"\W+", "_", self.name).strip("_")  # created_at[gt] is created_at_gt.

    @property
    def is_nullable(self) -> bool:
        return self.place == "body" and "None" in annotation(self.schema).split(" | ")

    @property
    def declaration(self) -> str:
        types = annotation(self.schema)
        if self.name in TIMES or self.schema.get("format") == "date-time":
            types += " | date"
        elif (self.name, self.place) == ("metadata", "query"):
            types = TYPES["object"]
        if self.is_required:
            return f"{self.argument}: {types}"
        default = " = OMITTED" if self.is_nullable else " | None = None"
        return f"{self.argument}: {types}{default}"

    @property
    def entry(self) -> str:
        value = self.argument
        if not (self.is_required or self.is_nullable):
            value = f"OMITTED if {value} is None else {value}"
        return f"{self.name!r}: {value}"


def annotation(schema: dict[str, Any]) -> str:
    kind = schema.get("type")
    if "$ref" in schema:
        return TYPES["object"]
    if "enum" in schema:
        return f"Literal{schema['enum']}"
    if options := schema.get("oneOf") or schema.get("allOf"):
        return " | ".join(dict.fromkeys(map(annotation, options)))
    if isinstance(kind, list):
        return " | ".join(annotation(schema | {"type": each}) for each in kind)
    if kind == "array":
        is_message = schema["items"].get("$ref", "").endswith("/MessageRequest")
        return f"Sequence[{'Any' if is_message else annotation(schema['items'])}]"
    return TYPES.get(kind, "Any")


def component(content: dict[str, Any]) -> str:
    return content["application/json"]["schema"]["$ref"].rpartition("/")[2]


def fields_of(operation: dict[str, Any], schemas: dict[str, Any]) -> Iterator[Field]:
    for each in operation.get("parameters", []):
        if each["in"] in ("path", "query"):
            schema = each["schema"] | {"description": each.get("description")}
            yield Field(each["name"], each["in"], schema, each.get("required", False))
    if "requestBody" in operation:
        body = schemas[component(operation["requestBody"]["content"])]
        for name, schema in body.get("properties", {}).items():
            yield Field(name, "body", schema, name in body.get("required", ()))


def method(
    verb: str, path: str, operation: dict[str, Any], schemas: dict[str, Any], *, is_async: bool
) -> str:
    name, fields = operation["operationId"], list(fields_of(operation, schemas))
    by_name = {field.name: field for field in fields}
    leading = re.findall(r"{(\w+)}", path) or POSITIONAL.get(name, ["user_id"])
    positional = [by_name.pop(each).declaration for each in leading if each in by_name]
    keywords = [field.declaration for field in by_name.values()]
    arguments = ["self", *positional, *(["*", *keywords] if keywords else [])]

    answer = "models." + component(operation["responses"]["200"]["content"])
    notes = [f"{f.argument}: {text}" for f in fields if (text := f.schema.get("description"))]
    about = [operation.get("description", ""), f"{verb} {path}", "\n".join(notes)]
    docstring = "\n\n".join(filter(None, about))
    path_values, query, body = (
        "{" + ", ".join(field.entry for field in fields if field.place == place) + "}"
        for place in ("path", "query", "body")
    )
    body = body if "requestBody" in operation else "None"
    define, send = ("async def", "await self._connection.asend")
    if not is_async:
        define, send = ("def", "self._connection.send")
    return f"""
    {define} {name}({", ".join(arguments)}) -> {answer}:
        {docstring!r}
        call = Call({verb!r}, {path!r}, {path_values}, {query}, {body})
        return {answer}.from_dict({send}(call))
"""


def routes_module(description: dict[str, Any]) -> str:
    schemas, source = description["components"]["schemas"], HEADER
    for name, is_async in ("Routes", False), ("AsyncRoutes", True):
        source += f"\n\nclass {name}:\n    _connection: Connection\n"
        for path, operations in description["paths"].items():
            for verb, operation in operations.items():
                source += method(verb.upper(), path, operation, schemas, is_async=is_async)
    return source
