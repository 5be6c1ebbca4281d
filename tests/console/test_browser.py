"""The main journeys, in a real browser against a real server."""

import pytest
from playwright.sync_api import expect

from tests.clients import LiveApi
from tests.console.browsers import follow, press, sign_in, watched_page
from tests.console.visitors import PASSWORD
from tests.servers import Server
from tests.settings import ADMIN_KEY

pytestmark = pytest.mark.browser


def test_from_a_fresh_keyed_server_to_a_search(browser, tmp_path):
    server = Server(tmp_path / "data", LM_ADMIN_KEY=ADMIN_KEY)
    server.environment["DJANGO_SUPERUSER_PASSWORD"] = "1"
    refused = server.command("createsuperuser", "--noinput", "--username=ada", "--email=")
    assert "too short" in refused.stderr
    server.environment["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
    made = server.command("createsuperuser", "--noinput", "--username=ada", "--email=a@example.com")
    assert made.returncode == 0, made.stderr
    with server, watched_page(browser, server) as page:
        page.goto("/")
        sign_in(page, "ada")
        follow(page, "Add a tenant")
        page.get_by_label("Name").fill("Shop")
        press(page, "Save")
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        press(page, "Copy")
        api = LiveApi(server.port, page.evaluate("navigator.clipboard.readText()"))
        page.goto("/admin/")
        press(page, "Load the demo")
        follow(page, "Ask")
        page.get_by_label("User").fill("jon")
        expect(page.locator("datalist option")).to_have_attribute("value", "demo-jonas")
        page.get_by_label("User").fill("demo-maya")
        page.get_by_label("Question").fill("dinner " * 1500)  # Too long for an address.
        press(page, "Search")
        expect(page.locator("#context")).to_contain_text("[RULE] allergy: shellfish")
        page.get_by_label("Question").fill("piano")
        press(page, "Search")
        page.wait_for_url("**query=piano")
        best = api.found("piano", user_id="demo-maya")[0]
        expect(page.locator("a.lm-text").first).to_have_text(best)
        page.goto("/admin/")
        expect(page.get_by_role("img", name="Changes a day")).to_be_visible()


def test_correcting_a_memory_through_a_conflict_then_erasing_the_user(page, server):
    markup = "\n<script>alert(1)</script> ![x](http://127.0.0.1:1/x.png)\nLikes tea"
    [stored] = server.api.save(markup, user_id="in-browser")["stored"]
    memory = f"/v1/memories/{stored['id']}"
    page.goto("/admin/users/?q=in-browser")
    follow(page, "in-browser")
    follow(page, "Correct")
    page.get_by_label("Pin it").check()
    press(page, "Save")
    follow(page, "Correct")
    assert server.api.get(memory).ok()["text"] == markup
    server.api.patch(memory, {"text": f"{markup} and cake"}).ok()
    page.get_by_label("Text").fill(f"{markup}, no sugar")
    press(page, "Save")
    expect(page.locator("ins")).to_contain_text("and cake")
    press(page, "Save")
    page.locator("a.lm-text").click()
    expect(page.locator(".lm-markdown")).to_contain_text("<script>alert(1)</script>")
    assert server.api.get(memory).ok()["text"] == f"{markup}, no sugar"
    follow(page, "Versions")
    expect(page.locator("ins")).to_contain_text("no sugar")
    page.goto("/admin/users/?q=in-browser")
    page.locator(".action-select").check()
    page.locator("select[name=action]").select_option("delete_selected")
    page.locator("button[name=index]").click()
    page.get_by_role("button", name="Yes, I").click()
    expect(page.get_by_text("Successfully deleted 1 user")).to_be_visible()
    assert server.api.get(memory).status == 404


def test_uploading_several_files_on_a_phone(page, server):
    files = {"<b>.txt": b"Hello", "song.mp3": b"ID3", "c.md": b"# C\n\nMore"}
    page.set_viewport_size({"width": 390, "height": 800})
    server.api.save("Reads a lot", user_id="uploader")
    page.goto("/admin/")
    press(page, "Menu")
    page.get_by_role("link", name="Knowledge bases").click()
    follow(page, "Add knowledge base")
    page.get_by_label("Knowledge base").fill("From a browser")
    chosen = [{"name": n, "mimeType": "text/plain", "buffer": data} for n, data in files.items()]
    page.get_by_label("Files").set_input_files(chosen)
    expect(page.locator(".lm-uploads .done a")).to_have_text(["<b>.txt", "c.md"])
    expect(page.locator(".lm-uploads .failed span")).to_contain_text('"song.mp3"')
    assert "status of 400" in page.problems.pop()  # Chromium notes the refusal.
    expect(page.get_by_label("Knowledge base")).to_have_value("From a browser")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert server.api.delete("/v1/knowledge_bases/From%20a%20browser").ok()["documents"] == 2
    page.goto("/admin/users/?q=uploader")
    follow(page, "uploader")
    page.get_by_role("link", name="Documents").click()
    page.get_by_label("Files").set_input_files(chosen[0])
    expect(page.locator("#uploaded")).to_contain_text("<b>.txt")
