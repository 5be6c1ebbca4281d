"""Both clients, installed outside the checkout. `make test-sdks` packs the TypeScript one first."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients import LiveApi
from tests.integrations.examples import code_of
from tests.servers import ROOT, Server
from tests.settings import ADMIN_KEY

UV = Path(sys.executable).with_name("uv")
TYPESCRIPT = ROOT / "sdk" / "typescript"
TSC = [TYPESCRIPT / "node_modules/.bin/tsc", "--strict", "--module", "nodenext", "--skipLibCheck"]
MOCK_MODEL = """import { MockLanguageModelV3 } from "ai/test";
const model = new MockLanguageModelV3({
  async doGenerate({ prompt }): Promise<any> {
    console.log(JSON.stringify(prompt));
    return { content: [], finishReason: {}, usage: { inputTokens: {}, outputTokens: {} } };
  },
});
"""


def run(*command, cwd, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | variables
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server") / "data"
    with Server(folder, LM_ADMIN_KEY=ADMIN_KEY, LM_WORKERS="1") as running:
        yield running


@pytest.fixture
def variables(server, request):
    """Those that point a client at a new tenant."""
    tenant = LiveApi(server.port, ADMIN_KEY).post("/v1/admin/tenants", {"name": request.node.name})
    return {"LONGMEMORY_URL": server.url, "LONGMEMORY_KEY": tenant.ok()["api_key"]}


def git_url(folder):
    """Of a new repository with the files as they are now, committed or not."""
    listed = run("git", "ls-files", "-co", "--exclude-standard", "sdk/python", cwd=ROOT).split()
    for name in "openapi.json", *(name for name in listed if (ROOT / name).exists()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in ["init"], ["add", "."], [*author, "commit", "-m", "Copy"]:
        run("git", *command, cwd=folder)
    return f"git+{folder.as_uri()}#subdirectory=sdk/python"


def wheel(folder):
    """Built from the source distribution, which is thus checked too."""
    run(UV, "build", "--out-dir", folder, cwd=ROOT / "sdk" / "python")
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", [git_url, wheel])
def test_the_python_client_installs_alone_and_runs_its_page(source, tmp_path):
    python = tmp_path / "env" / "bin" / "python"
    run(UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    run(UV, "pip", "install", "--python", python, source(tmp_path / "source"), cwd=tmp_path)
    installed = run(UV, "pip", "freeze", "--python", python, cwd=tmp_path).lower()
    assert "django" not in installed and "numpy" not in installed

    command = python.with_name("longmemory")  # For Memory.local: a server from elsewhere.
    command.write_text(f'#!/bin/sh\nPYTHONPATH="{ROOT}" exec "{sys.executable}" -m longmemory "$@"')
    command.chmod(0o700)
    with Server(tmp_path / "data", LM_WORKERS="1") as server:
        variables = {"LONGMEMORY_URL": server.url, "PATH": f"{python.parent}:{os.environ['PATH']}"}
        page = code_of("docs/clients.md", "python", server.url)
        printed = run(python, "-c", page, cwd=tmp_path, **variables)
    assert "] Allergic to shellfish." in printed and "] Bakes bread on Sundays." in printed


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """A project with the packed client and the pinned AI SDK."""
    folder = tmp_path_factory.mktemp("app")
    package = json.loads((TYPESCRIPT / "package.json").read_text())
    (folder / "package.json").write_text('{"type": "module"}')
    packed = ROOT / "dist" / f"{package['name']}-{package['version']}.tgz"
    run("npm", "install", "--no-audit", "--omit=peer", packed, cwd=folder)
    for name in "ai", "@types":
        (folder / "node_modules" / name).symlink_to(TYPESCRIPT / "node_modules" / name)
    return folder


def test_the_typescript_client_runs_its_pages(app, server, variables):
    (app / "clients.ts").write_text(code_of("docs/clients.md", "ts", server.url))
    (app / "vercel.ts").write_text(MOCK_MODEL + code_of("docs/integrations.md", "ts", server.url))
    run(*TSC, "clients.ts", "vercel.ts", cwd=app)
    for program in "clients.js", "vercel.js":
        assert "] Allergic to shellfish." in run("node", program, cwd=app, **variables)


def test_the_typescript_client_passes_its_tests(app, variables):
    sources = [Path(shutil.copy(each, app)) for each in TYPESCRIPT.glob("tests/*.test.ts")]
    run(*TSC, *sources, cwd=app)
    compiled = [each.with_suffix(".js") for each in sources]
    assert "# fail 0" in run(
        "node", "--test", "--test-reporter=tap", *compiled, cwd=app, **variables
    )
