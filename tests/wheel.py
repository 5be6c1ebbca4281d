"""Build the wheel, install it alone outside the checkout, and use it: `python -m tests.wheel`."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.servers import ROOT, Server


def run(*command):
    subprocess.run(command, check=True)


def install(folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT)
    run(sys.executable, "-m", "venv", folder / "venv")
    [wheel] = folder.glob("*.whl")
    run(folder / "venv/bin/pip", "install", "-q", "-c", ROOT / "requirements/run.txt", wheel)
    return folder / "venv/bin/longmemory"


def use(server):
    api = server.api
    api.save("Allergic to shellfish")
    api.post("/v1/documents", {"name": "menu.html", "text": "<p>Dinner: lentil soup</p>"}).ok()
    context = api.search("order dinner")["context"]
    assert "shellfish" in context and "lentil soup" in context, context
    for page in "/admin/", "/docs":
        assets = re.findall(r'"(/static/[^"?]+)', api.get(page).content.decode())
        assert assets, page
        assert [asset for asset in assets if api.get(asset).status != 200] == []
    assert server.command("verify").returncode == 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        server = Server(Path(name, "data"))
        server.program, server.cwd = [install(Path(name))], name
        with server:
            use(server)
    print("The installed wheel works.")
