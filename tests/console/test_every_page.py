"""What must hold on each page that links lead to."""

from urllib.parse import urlencode

import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse

from longmemory.tenants.models import Tenant
from stores import services
from tests.console.conftest import SharedStore
from tests.console.crawling import AN_ID, crawl
from tests.console.visitors import Visitor, make_staff
from tests.dreams.helpers import fill, tidy
from tests.stores.helpers import Shelf

MARKUP = """"'><x-mark onclick=go()><script>go()<x-mark>"""
NO_LINK_LEADS_TO = {"login", "logout", "jsi18n", "demo", "pin", "settle", "cancel_dream"} | {
    "tenants_owner_change",
    "auth_user_delete",
}


def routes():
    """Each page's name, with an address that fits it."""
    for entry in admin.site.get_urls():
        for page in getattr(entry, "url_patterns", [entry]):
            if page.name:
                ids = dict.fromkeys(page.pattern.converters, 1)
                yield page.name, reverse(f"admin:{page.name}", kwargs=ids)


def furnish(api, text, copies=1):
    """One of everything, with `text` in each field that takes any."""
    for n in range(copies):
        name = f"{text}{n}"
        event = {"text": name, "kind": name, "domain": text, "payload": {"cuisine": name}}
        api.save(
            {"text": name, "topic": text, "metadata": {text: text}, "pinned": True},
            user_id=f"{text}0",
            preferences=[
                {"op": "person_upsert", "name": name, "relation": name, "aliases": [f"{name}!"]},
                {"who": name, "topic": text, "value": f"old {text}", "type": "fact"},
                {"who": name, "topic": text, "value": text, "type": "fact"},
            ],
            events=[event] * 3,
        )
        api.save(name, user_id=f"{name} too")
        turn = {"role": "user", "content": name, "name": text}
        api.save(user_id=f"{text}0", conversation_id=name, messages=[turn])
        store = SharedStore(api, name)
        api.post(store.url, {"description": text}).ok()
        note = store.write(f"/{text}/{name}.md", f"# {text}\n\n</textarea>{text}")
        api.post(note, {"content": f"{text} again"}).ok()
        fill(Shelf(api, store.id), f"{name} is 1", f"{name} is 2", f"{name} is 2.")
        tidy(Shelf(api, store.id))
        grant = {"type": "memory_store", "memory_store_id": store.id, "instructions": text}
        api.put(f"/v1/users/{text}0/stores".replace("#", "%23"), {"resources": [grant]}).ok()
        api.post("/v1/tasks", {"owner_id": f"{text}0"}).ok()
        for place in ({"knowledge_base": f"{text}0"}, {"user_id": f"{text}0"}):
            document = {"name": f"{name}.txt", "text": name, "metadata": {text: text}}
            api.post("/v1/documents", document | place).ok()
        api.post("/v1/saved_passwords", {"name": name, "value": f"secret-{n}-value"}).ok()


def starts(api, text):
    Tenant.objects.filter(pk=api.tenant.pk).update(search_log_days=1)
    api.search(text, user_id=f"{text}0")
    owner, store = (
        api.tenant.owners.get(name=f"{text}0"),
        api.tenant.stores.get(name=f"{text}0", owner=None),
    )
    note = store.notes.earliest("id")
    history = f"/admin/stores/{store.pk}/notes/{note.public_id}/history/"
    query = urlencode({"tenant": api.tenant.public_id, "user_id": owner.name, "query": f"{text}0"})
    return [
        f"/admin/users/{owner.pk}/",
        f"/admin/users/{owner.pk}/?{urlencode({'q': text})}",
        f"/admin/users/suggest/?tenant={api.tenant.public_id}",
        f"/admin/playground/?{query}",
        f"/admin/stores/{store.pk}/",
        f"/admin/stores/{store.pk}/notes/{note.public_id}/",
        f"{history}?version={store.versions.earliest('id').public_id}",
    ]


def test_stored_markup_stays_text_and_every_asset_is_ours(api, boss):
    api.tenant.name = MARKUP
    api.tenant.save()
    api.tenant.keys.update(name=MARKUP)
    furnish(api, MARKUP)
    pages = crawl(boss.fetch, *starts(api, MARKUP))
    visited = {resolve(address.partition("?")[0]).url_name for address in pages}
    assert dict(routes()).keys() - visited == NO_LINK_LEADS_TO
    for address, page in pages.items():
        assert not page.xpath("//x-mark | //*[@onclick] | //script[not(@src)]"), address
        assets = page.xpath("//@src | //link/@href")
        assert all(asset.startswith(("/static/", "/admin/jsi18n/")) for asset in assets), address
    assert sum(MARKUP in page.text_content() for page in pages.values()) > 35
    assert "script-src 'self'" in boss.client.get("/admin/")["Content-Security-Policy"]


def test_a_member_sees_nothing_of_another_tenant(api, outsider, member):
    furnish(outsider, "theirs")
    furnish(api, "ours")
    theirs = crawl(Visitor(make_staff("out", outsider.tenant)).fetch, *starts(outsider, "theirs"))
    rows = [address for address in theirs if AN_ID.search(address)]
    rows += {form.get("action") for p in theirs.values() for form in p.xpath("//form[@action]")}
    rows = [address for address in rows if AN_ID.search(address)]
    assert len(rows) > 35
    for address in rows:
        assert member.client.post(address, {"post": "yes"}).status_code == 404, address
    for address in theirs.keys() - set(rows):
        assert b"theirs0 too" not in member.client.get(address).content, address
    for address, page in crawl(member.fetch, *starts(api, "ours")).items():
        assert "theirs" not in page.text_content(), address
        assert "outsider" not in page.text_content(), address
    assert member.open("/admin/").texts("//*[@class='lm-counts']//b") == ["2", "6", "1", "2"]


def test_a_visitor_is_sent_to_sign_in(db):
    for name, address in routes():
        if name not in ("login", "logout"):
            assert Visitor().client.get(address)["Location"].startswith("/admin/login/"), address


def test_more_data_makes_no_more_queries(api, outsider):
    def queries(tenant_api, copies):
        furnish(tenant_api, "some", copies)
        visitor, counts = Visitor(make_staff(f"staff{copies}", tenant_api.tenant)), {}
        visitor.open("/admin/")  # Tallies what is new.

        def fetch(address):
            with CaptureQueriesContext(connection) as made:
                html = visitor.fetch(address)
            counts[AN_ID.sub("*", address).partition("=")[0]] = len(made)
            return html

        crawl(fetch, *starts(tenant_api, "some"))
        return counts

    few, many = queries(api, 1), queries(outsider, 3)
    del few["/admin/users/*/export/"]  # A download, which holds all there is.
    assert len(few) > 45
    assert {page: many[page] for page in few if many.get(page, 0) > few[page]} == {}


@pytest.mark.parametrize("tail", ["", "add/", "1/change/", "1/delete/", "1/history/"])
def test_the_stock_pages_are_closed(boss, tail):
    for model in ("tenants/tenant", "tenants/owner", "auth/user", "stores/store", "memories/note"):
        assert boss.client.post(f"/admin/{model}/{tail}", {"post": "yes"}).status_code == 404


def test_the_admins_views_leave_transactions_to_the_services_and_write_no_log(
    api, boss, monkeypatch
):
    depths, outside = [], len(connection.atomic_blocks)
    for name in ("create_store", "change_store", "delete_store"):
        real = getattr(services, name)

        def spy(real=real, **arguments):
            depths.append(len(connection.atomic_blocks))
            return real(**arguments)

        monkeypatch.setattr(services, name, spy)
    form = boss.open("/admin/stores/add/")
    page = form.submit(tenant=api.tenant.public_id, name="Ours")
    page.follow("Rename").submit(name="Mine").follow("Delete store").agree()
    assert depths == [outside] * 3
    assert not LogEntry.objects.exists()


@pytest.mark.parametrize(
    "address",
    ["staff/?password__startswith=m", "keys/?digest__gt=8", "users/?tenant__name=outsider"],
)
def test_a_list_takes_no_filter_but_its_own(boss, address):
    assert boss.client.get(f"/admin/{address}").status_code == 400


@pytest.mark.parametrize("value", ["\0", "é" * 300, "-1", "9" * 30, "/..//"])
def test_odd_parameters_are_no_fault(api, store, member, value):
    api.save("Likes tea")
    user, shared = api.tenant.owners.get().pk, api.tenant.stores.get(owner=None).pk
    pages = ["", "changes/", "users/", "users/suggest/", "playground/", f"stores/{shared}/"]
    for page in [*pages, f"users/{user}/", f"users/{user}/events/"]:
        for names in ("q tenant folder behind user_id query", "page limit p o"):
            response = member.client.get(f"/admin/{page}", dict.fromkeys(names.split(), value))
            assert response.status_code < 500
