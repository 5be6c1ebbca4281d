import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client

from longmemory.console.access import actor_id
from longmemory.console.models import LoginAttempt
from longmemory.tenants.actors import OPERATOR_ID
from tests.console.visitors import PASSWORD, Visitor, make_staff


def test_staff_sign_in_and_out(api):
    make_staff("mel", api.tenant)
    visitor = Visitor()
    page = visitor.open("/admin/users/").submit("Log in", username="mel", password=PASSWORD)
    assert page.address == "/admin/users/"
    assert page.submit("Sign out").address == "/admin/login/"


def test_a_fresh_server_says_how_to_make_the_first_account(db):
    assert "longmemory createsuperuser" in Visitor().open("/admin/").text


def test_five_failures_lock_that_name_for_a_while(db):
    make_staff("mel"), make_staff("bo")
    assert [Visitor().sign_in("mel", "guess").status_code for _ in range(6)] == [200] * 5 + [429]
    assert b"Too many failed sign-ins" in Visitor().sign_in("mel").content
    assert Visitor().sign_in("bo").status_code == 302
    assert "mel" not in str(list(LoginAttempt.objects.values()))
    LoginAttempt.objects.update(at=F("at") - timedelta(minutes=6))
    assert Visitor().sign_in("mel").status_code == 302


def test_guessing_at_many_names_locks_the_address(db, monkeypatch):
    monkeypatch.setattr("longmemory.console.accounts.throttle.TRIES_AN_ADDRESS", 3)
    assert [Visitor().sign_in(name).status_code for name in "abcd"] == [200, 200, 200, 429]
    assert Visitor().sign_in("d", REMOTE_ADDR="127.0.0.2").status_code == 200


def test_changing_a_password_keeps_this_session_and_ends_others(member):
    elsewhere, new = Visitor(member.user), "another odd phrase"
    form = member.open("/admin/password/")
    assert (
        form.submit(old_password=PASSWORD, new_password1=new, new_password2=new).address
        == "/admin/"
    )
    assert elsewhere.open("/admin/").address.startswith("/admin/login/")
    assert Visitor().sign_in("mel", new).status_code == 302


def test_an_actor_id_is_stable(member, boss):
    before = actor_id(member.user)
    User.objects.filter(username="mel").update(username="melanie")
    assert re.fullmatch("user_[0-9a-f]{32}", before)
    assert actor_id(User.objects.get(username="melanie")) == before != actor_id(boss.user)


def test_local_mode_has_no_login_and_makes_no_account(local, outsider):
    outsider.tenant.owners.create(name="theirs")
    visitor = Visitor()
    visitor.open("/admin/users/add/").submit(user_id="ann", text="Likes tea")
    store_id = local.get("/v1/users/ann").ok()["memory_store_id"]
    [version] = local.every(f"/v1/memory_stores/{store_id}/memory_versions")
    assert version["created_by"] == {"type": "user_actor", "user_id": OPERATOR_ID}
    assert visitor.open("/admin/login/").address == "/admin/"
    assert "theirs" not in visitor.open("/admin/users/").text
    assert not User.objects.exists()
    for page in ("staff/", "staff/add/", "keys/", "keys/add/", "password/"):
        assert visitor.client.get(f"/admin/{page}").status_code == 404


def test_a_write_needs_its_csrf_token_in_local_mode_too(local):
    strict = Client(enforce_csrf_checks=True, headers={"host": "localhost"})
    assert strict.post("/admin/users/add/", {"user_id": "ann", "text": "x"}).status_code == 403


def test_a_form_is_offered_again_only_if_it_is_ours_and_holds_no_password(member):
    strict = Client(enforce_csrf_checks=True, headers={"host": "localhost"})
    strict.force_login(member.user)
    for origin, fields, is_offered in (
        ("http://localhost", {"text": "typed"}, True),
        ("http://other.test", {"text": "typed"}, False),
        ("http://localhost", {"text": "typed", "new_password": "x"}, False),
    ):
        response = strict.post("/admin/users/add/", fields, headers={"origin": origin})
        assert response.status_code == 403
        assert (b"typed" in response.content) == is_offered
