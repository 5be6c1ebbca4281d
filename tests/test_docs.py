"""The manual is true: its examples run, and it names every setting and command."""

import json
import re
import subprocess

import pytest
from django.core.management import get_commands

from tests.documents.samples import pdf
from tests.servers import ROOT, Server

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)
OUR_APPS = ("longmemory", "stores", "memories", "preferences", "documents")
MENU = "Dinner menu. Vegetable biryani 12. Prawn curry 15."
# Makes an HTTP error stop the script, and puts each answer on its own line.
PRELUDE = 'set -euo pipefail\ncurl() { command curl --fail-with-body -S "$@"; echo; }\n'


def examples(page):
    return "".join(re.findall(r"^```bash\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


def run_examples(page, folder):
    """Run a page's `bash` blocks in order against a new server, with the PDFs that they upload."""
    for name in re.findall(r"file=@(\w+\.pdf)", examples(page)):
        (folder / name).write_bytes(pdf(MENU))
    with Server(folder / "data", LM_WORKERS="1") as server:
        script = PRELUDE + examples(page).replace("localhost:8080", f"localhost:{server.port}")
        result = subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-1000:] + result.stderr
    return result.stdout.splitlines()


def test_the_quickstart_answers_the_context_that_it_shows(tmp_path):
    (tmp_path / "data").mkdir()
    context = json.loads(run_examples(PAGES[0], tmp_path)[-1])["context"]
    shown = re.search(r"```text\n(.*?)\n```", PAGES[0].read_text(), re.DOTALL)[1]
    when = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d, \w+ \w+)?")
    assert when.sub("", context) == when.sub("", shown)
    assert all(part in context for part in ("shellfish", "wife: [RULE] diet: vegetarian", MENU))


@pytest.mark.parametrize("page", [*filter(examples, PAGES[1:])], ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path):
    assert run_examples(page, tmp_path)


def test_every_setting_is_documented():
    sources = (path.read_text() for app in OUR_APPS for path in ROOT.glob(f"{app}/**/*.py"))
    settings = set(re.findall(r"\bLM_[A-Z_]+[A-Z]\b", "".join(sources)))
    assert settings == set(re.findall(r"\bLM_[A-Z_]+[A-Z]\b", MANUAL))


def test_every_command_is_documented():
    ours = [name for name, app in get_commands().items() if app.startswith(OUR_APPS)]
    assert ours
    assert [name for name in ours if not re.search(rf"(longmemory |`){name}\b", MANUAL)] == []


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("CONTRIBUTING.md")], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
