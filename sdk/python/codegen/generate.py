"""Write the generated part of `longmemory_client` from the repository's openapi.json."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from methods import routes_module

HERE = Path(__file__).resolve().parent
PACKAGE = HERE.parent / "longmemory_client"
DESCRIPTION = HERE.parents[2] / "openapi.json"


def with_plain_dicts(node: Any) -> Any:
    """Untype each free-form object, such as `metadata`, or it would become a class."""
    if isinstance(node, list):
        return [with_plain_dicts(each) for each in node]
    if not isinstance(node, dict):
        return node
    if node.get("type") in ("object", ["object", "null"]) and "properties" not in node:
        return {"description": node.get("description", "")}
    return {name: with_plain_dicts(each) for name, each in node.items()}


def generate_sdk(description: Any, folder: Path) -> None:
    source, output = folder / "openapi.json", folder / "output"
    source.write_text(json.dumps(with_plain_dicts(description)))
    generator = [sys.executable, "-m", "openapi_python_client", "generate", "--fail-on-warning"]
    options = ["--path", source, "--config", HERE / "config.yaml", "--output-path", output]
    subprocess.run([*generator, *options, "--meta", "none"], check=True)

    # The generator's fixed multipart boundary may occur in a file. Without it, httpx draws one.
    upload = output / "api" / "documents" / "upload_documents.py"
    upload.write_bytes(re.sub(rb".*boundary=.*\n", b"", upload.read_bytes()))

    # A printed answer would show each absent field as an object's address.
    types, unset = output / "types.py", "class Unset:\n"
    shown = '    def __repr__(self) -> str:\n        return "UNSET"\n\n'
    types.write_text(types.read_text().replace(unset, unset + shown))

    (output / "__init__.py").unlink()
    for stale in "api", "models":
        shutil.rmtree(PACKAGE / stale, ignore_errors=True)
    shutil.copytree(output, PACKAGE, dirs_exist_ok=True)


if __name__ == "__main__":
    description = json.loads(DESCRIPTION.read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        generate_sdk(description, Path(folder))
    (PACKAGE / "routes.py").write_text(routes_module(description), encoding="utf-8")
