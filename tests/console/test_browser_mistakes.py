"""Nothing is lost or misreported when staff go back, click twice or work at the same time."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import Error, expect

from tests.clients import LiveApi
from tests.console.browsers import follow, press, sign_in, watched_page
from tests.console.conftest import SharedStore
from tests.console.visitors import PASSWORD
from tests.servers import Server
from tests.settings import ADMIN_KEY

pytestmark = pytest.mark.browser

CUT_OFF = """cells => cells
    .filter(e => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1)
    .map(e => e.textContent)"""
FORM = "document.querySelector('#content form')"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("staffed") / "data"
    server = Server(folder, LM_ADMIN_KEY=ADMIN_KEY, DJANGO_SUPERUSER_PASSWORD=PASSWORD)
    server.migrated().command("createsuperuser", "--noinput", "--username=ada", "--email=")
    server.admin = LiveApi(server.port, ADMIN_KEY)
    with server:
        yield server


@pytest.fixture(scope="module")
def shared_page(browser, server):
    with watched_page(browser, server) as page:
        page.goto("/admin/")
        sign_in(page, "ada")
        yield page


@pytest.fixture
def page(shared_page):
    """One tab for all, since most of a test's time would go on loading the theme."""
    yield shared_page
    # Chromium notes each answer of 400 or above.
    problems = [each for each in shared_page.problems if "status of 403" not in each]
    shared_page.problems.clear()
    assert problems == []


@pytest.fixture
def api(server):
    tenant = server.admin.post("/v1/admin/tenants", {"name": secrets.token_hex(4)}).ok()
    api = LiveApi(server.port, tenant["api_key"])
    api.id, api.name = tenant["id"], tenant["name"]
    return api


def open_row(page, api, where, name):
    page.goto(f"/admin/{where}/?tenant={api.id}")
    follow(page, name)


def shows(page, text):
    expect(page.locator("#main")).to_contain_text(text)


def test_back_and_restore_overwrite_nobody(page, api, store):
    note = store.write("/a.md", "Refund in 14 days")
    open_row(page, api, "stores", "Playbook")
    follow(page, "a.md")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Text").fill("Refund in 14 days, by card")
    follow(page, "Cancel")
    api.post(note, {"content": "Refund in 30 days"}).ok()
    page.go_back()
    expect(page.get_by_label("Text")).to_have_value("Refund in 14 days, by card")
    press(page, "Save")
    expect(page.locator("ins")).to_have_text("30")
    follow(page, "Cancel")
    follow(page, "Versions")
    page.get_by_role("link", name="Created by").click()
    follow(page, "Restore")
    api.post(note, {"content": "No refunds"}).ok()
    press(page, "Restore")
    shows(page, "nothing was restored")
    assert store.notes() == {"/a.md": "No refunds"}


def test_typed_text_outlives_the_session_and_a_stale_token(page, api, store):
    open_row(page, api, "stores", "Playbook")
    page.get_by_role("link", name="New note").click()
    page.get_by_label("Text").fill("One\n<b>two</b>")
    page.get_by_label("Path").fill("/a.md ")
    other = page.context.new_page()
    other.goto(page.url)
    page.context.clear_cookies(name="sessionid")
    press(page, "Save")
    sign_in(page, "ada")
    shows(page, "<b>two</b>")
    press(page, "Send it again")
    other.get_by_label("Text").fill("From the older tab")
    other.get_by_label("Path").fill("/b.md")
    press(other, "Save")
    press(other, "Send it again")
    shows(other, "The note is saved")
    other.close()
    assert store.notes() == {"/a.md": "One\n<b>two</b>", "/b.md": "From the older tab"}


def test_an_open_staff_form_undoes_nothing_and_enabling_revives_no_session(
    page, api, browser, server
):
    page.goto("/admin/staff/add/")
    page.get_by_label("Username").fill("kim")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Save")
    follow(page, "kim")
    with watched_page(browser, server) as kim:
        kim.goto("/admin/")
        sign_in(kim, "kim")
        shows(kim, "You have no tenant yet")
        other = page.context.new_page()
        other.goto(address := page.url)
        other.get_by_label("May sign in").uncheck()
        other.get_by_label(api.name).check()
        press(other, "Save")
        shows(other, "The account is saved")
        other.close()
        page.get_by_label("Username").fill("kimberly")
        press(page, "Save")
        expect(page.get_by_role("row", name="kimberly")).to_contain_text(f"Disabled {api.name}")
        page.goto(address)
        page.get_by_label("May sign in").check()
        press(page, "Save")
        kim.reload()
        assert "/login/" in kim.url


def test_an_open_tenant_form_undoes_nothing_and_each_retention_is_confirmed(page, api, server):
    page.goto(f"/admin/tenants/?q={api.name}")
    follow(page, api.name)
    server.admin.patch(f"/v1/admin/tenants/{api.id}", {"rate_rps": 500}).ok()
    for days in ("5", "0"):
        page.get_by_label("Days to keep").fill(days)
        press(page, "Save")
        shows(page, f"older than {days} days will be removed")
        page.get_by_label("Yes, remove them").check()
    press(page, "Save")
    expect(page.locator("#searchbar")).to_have_value(api.name)
    tenant = server.admin.get(f"/v1/admin/tenants/{api.id}").ok()
    assert (tenant["rate_rps"], tenant["retention_days"]) == (500, 0)


def test_a_secret_leaves_every_version(page, api, store):
    note = store.write("/a.md", "Wifi hunter2hunter2 here")
    for text in (
        "Wifi hunter2hunter2 there",
        "Guest wifi hunter2hunter2 there",
        "Guest wifi there",
    ):
        api.post(note, {"content": text}).ok()
    live = store.write("/b.md", "Also hunter2hunter2")
    page.goto(f"/admin/changes/?tenant={api.id}&path=a.md")
    follow(page, "/a.md")
    follow(page, "Redact every version that holds a text")
    expect(page.get_by_label("Text to remove")).to_have_value("hunter2hunter2")
    press(page, "Find")
    press(page, "Redact every version that holds this text")
    shows(page, "3 past versions are redacted")
    shows(page, "Playbook: /b.md")
    api.post(live, {"content": "Gone"}).ok()
    page.goto(f"/admin/passwords/add/?tenant={api.id}")
    page.get_by_label("Name").fill("wifi")
    page.get_by_label("Password").fill("hunter2hunter2")
    press(page, "Save")
    shows(page, "1 past version holds it")
    assert "hunter2" not in page.content()
    press(page, "Redact every version that holds this text")
    shows(page, "No past version holds it")
    assert [v["content"] for v in store.versions() if v["content"]] == ["Gone", "Guest wifi there"]


def test_taking_access_from_a_worker_leads_to_its_tasks(page, api, store):
    grant = {"type": "memory_store", "memory_store_id": store.id, "instructions": "Read it first"}
    api.put("/v1/users/bot/stores", {"resources": [grant]}).ok()
    task = api.post("/v1/tasks", {"owner_id": "bot"}).ok()["id"]
    open_row(page, api, "stores", "Playbook")
    follow(page, "Workers")
    follow(page, "Change")
    page.get_by_label("Access").select_option("read_only")
    press(page, "Save")
    shows(page, task)
    press(page, "Apply")
    shows(page, "Read only Read it first")
    assert api.get(f"/v1/tasks/{task}").ok()["resources"][0]["access"] == "read_only"
    follow(page, "Detach")
    press(page, "Detach")
    follow(page, "Cancel")
    follow(page, "1 task has it, and 0 can write")
    press(page, "Apply")
    shows(page, "No worker has this store")
    assert api.get(f"/v1/tasks/{task}").ok()["resources"] == []


def test_a_form_sent_twice_acts_once(page, api, server):
    page.goto("/admin/tenants/add/")
    page.get_by_label("Name").fill("Twice")
    page.get_by_role("button", name="Save").dblclick()
    key = page.locator("pre").inner_text()
    page.reload()
    expect(page.locator("pre")).to_have_text(key)
    assert LiveApi(server.port, key).get("/v1/users").status == 200

    def send_together():
        body = page.evaluate(f"String(new URLSearchParams(new FormData({FORM})))").encode()
        cookies = "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
        request = Request(page.url, body, {"Cookie": cookies})
        with ThreadPoolExecutor(4) as pool:
            [landing] = set(pool.map(lambda _: urlopen(request).url, range(4)))
        return landing

    page.goto(f"/admin/stores/add/?tenant={api.id}")
    page.get_by_label("Name").fill("Once")
    page.goto(send_together())
    assert len(api.every("/v1/memory_stores")) == 1
    follow(page, "Delete store")
    assert send_together().endswith("/admin/stores/")


def test_the_upload_page_keeps_its_queue(page, api):
    page.goto(f"/admin/knowledge/add/?tenant={api.id}")
    page.get_by_label("Knowledge base").fill("Menus ")
    page.get_by_label("Knowledge base").press("Enter")
    held = []
    page.route("**/knowledge/add/", lambda route: held.append(route))
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Hello"}
    with page.expect_request("**/knowledge/add/"):
        page.get_by_label("Files").set_input_files(file)
    with pytest.raises(Error, match="ERR_ABORTED"):
        page.goto("/admin/")
    assert page.problems.pop() == "beforeunload"
    page.unroute_all()
    expect(page.locator(".lm-uploads .done")).to_contain_text("1 passage")
    assert [base["name"] for base in api.every("/v1/knowledge_bases")] == ["Menus"]


def test_users_and_people_are_not_doubled_or_mixed(page, api):
    like = {"topic": "food", "type": "like"}
    people = [like | {"who": "my daughter", "value": "figs"}, like | {"who": "Ana", "value": "tea"}]
    api.save("Likes tea", preferences=people)
    api.save("Another one", user_id="ann ")
    page.goto(f"/admin/users/add/?tenant={api.id}")
    page.get_by_label("User id").fill("ann ")
    page.get_by_label("First memory").fill("Of someone else")
    press(page, "Save")
    shows(page, "This user already exists")
    open_row(page, api, "users", "ann␣")
    open_row(page, api, "users", "ann")
    follow(page, "Preferences")
    follow(page, "Merge")
    page.get_by_label("Is the same person as").select_option(label="Ana")
    press(page, "Merge")
    page.get_by_role("link", name="Add a preference").click()
    page.get_by_label("Who").select_option(label="Ana (daughter)")
    page.get_by_label("Kind").select_option("rule")
    page.get_by_label("Topic").fill("diet")
    page.get_by_label("Value").fill("no sugar")
    page.get_by_label("Until").fill("2020-01-01")
    press(page, "Save")
    shows(page, "Its end has already passed")
    assert [person["name"] for person in api.every("/v1/people", user_id="ann")] == ["Ana"]
    page.goto(dashboard := f"/admin/?tenant={api.id}")
    shows(page, "2 changes in 30 days")
    api.delete("/v1/users/ann").ok()
    page.goto(dashboard)
    shows(page, "1 change in 30 days")


def test_the_keyboard_reaches_the_menus_and_a_phone_cuts_nothing_off(page, api):
    SharedStore(api, "x" * 200)
    page.goto(f"/admin/stores/?tenant={api.id}")
    for opener, inside in ("Filters", "Archived"), ("ada", "Change password"):
        page.get_by_role("button", name=opener).press("Enter")
        expect(page.get_by_role("link", name=inside)).to_be_visible()
        page.keyboard.press("Escape")
    page.set_viewport_size({"width": 390, "height": 800})
    for where in ("stores", "keys", "tenants", "stores/add"):
        page.goto(f"/admin/{where}/")
        assert page.locator("#result_list tbody :is(td, th)").evaluate_all(CUT_OFF) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.set_viewport_size({"width": 1280, "height": 720})
