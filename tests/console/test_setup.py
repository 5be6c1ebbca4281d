from longmemory.console.models import Submission
from longmemory.tenants.models import Tenant
from tests.clients import Api
from tests.console.visitors import PASSWORD, Visitor


def test_a_new_tenant_shows_its_key_once(boss):
    form = boss.open("/admin/tenants/add/")
    [key] = form.submit(name="Shop", rate_rps=50).texts("//pre")
    Api(key).save("Likes tea")
    assert Tenant.objects.get(name="Shop").rate_rps == 50
    assert key not in boss.open("/admin/keys/").html
    assert key not in str(list(Submission.objects.values()))
    assert "already exists" in form.submit(name="Shop", rate_rps=1).text


def test_a_member_makes_and_revokes_a_key(outsider, member):
    form = member.open("/admin/keys/add/")
    assert not form.submit(name="x", tenant=outsider.tenant.public_id).texts("//pre")
    reader = Api(form.submit(name="reports", access="read_only").texts("//pre")[0])
    assert reader.post("/v1/memories", {"user_id": "ann", "memories": ["x"]}).status == 403
    member.open("/admin/keys/", q="reports").follow("reports").follow("Delete").agree()
    assert reader.get("/v1/users").status == 401


def test_a_member_sets_retention_but_no_rate_and_is_asked_before_shortening(api, member):
    page = member.open("/admin/tenants/").follow("acme").submit(retention_days=7, rate_rps=9)
    assert "older than 7 days will be removed" in page.text
    assert Tenant.objects.get(name="acme").retention_days == 30
    page.submit(shorten_to_7="on", rate_rps=9, name="mine")
    api.tenant.refresh_from_db()
    assert (api.tenant.name, api.tenant.retention_days, api.tenant.rate_rps) == ("acme", 7, 0)


def test_only_a_superuser_manages_tenants_and_staff(api, member):
    pages = ["tenants/add/", f"tenants/{api.tenant.pk}/delete/", "staff/", "staff/add/"]
    for page in [*pages, f"staff/{member.user.pk}/"]:
        assert member.client.post(f"/admin/{page}", {"post": "yes"}).status_code == 403


def test_erasing_a_tenant(api, outsider, member, boss):
    api.save("Likes tea"), outsider.save("Stays")
    boss.open("/admin/")
    question = boss.open("/admin/tenants/").follow("acme").follow("Delete tenant")
    assert "Users: 1" in question.text
    question.agree()
    assert api.get("/v1/users").status == 401
    assert "1 change in 30 days" in boss.open("/admin/").text
    assert "You have no tenant yet" in member.open("/admin/").text


def test_a_saved_password_is_enforced_and_never_shown(api, member):
    form = member.open("/admin/passwords/add/")
    assert "at least 8" in form.submit(name="wifi", value="short").text
    form.submit(name="wifi", value="hunter2hunter2")
    page = member.open("/admin/passwords/")
    assert "hunter2" not in page.html
    assert api.post("/v1/memories", {"user_id": "a", "memories": ["hunter2hunter2"]}).status == 400
    page.follow("wifi").follow("Delete").agree()
    api.save("hunter2hunter2")


def test_staff_are_added_moved_and_disabled(api, outsider, boss):
    form = boss.open("/admin/staff/add/")
    assert "too common" in form.submit(username="kim", new_password="password").text
    page = form.submit(username="kim", new_password=PASSWORD, tenants=api.tenant.pk)
    (kim := Visitor()).sign_in("kim")
    assert kim.open("/admin/tenants/").texts("//tbody//a") == ["acme"]
    page.follow("kim").submit(tenants=outsider.tenant.pk)
    assert kim.open("/admin/tenants/").texts("//tbody//a") == ["outsider"]
    page.follow("kim").submit(is_active="")
    assert kim.open("/admin/").address.startswith("/admin/login/")


def test_a_superuser_cannot_lock_themselves_out(boss):
    page = boss.open(f"/admin/staff/{boss.user.pk}/").submit(is_superuser="")
    assert "your own access" in page.text
