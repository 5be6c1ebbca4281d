from hypothesis import given
from hypothesis import strategies as st

from longmemory.tenants.rates import Bucket
from tests.clients import Api

NOW = 1.8e9


def admitted(rate, times):
    bucket, count = Bucket(), 0
    for at in times:
        bucket, wait = bucket.draw(rate, NOW + at)
        count += not wait
    return count


def test_a_burst_is_twice_the_rate_and_then_the_rate_holds():
    assert admitted(5, [0] * 100) == 10
    assert admitted(5, [0] * 100 + [1] * 100) == 15
    assert admitted(5, [0] * 100 + [3600] * 100) == 20


def test_a_clock_set_back_locks_nobody_out():
    assert admitted(5, [0] * 100 + [-3600] * 100 + [-3599] * 100) == 15


@given(st.floats(0.01, 50), st.lists(st.floats(0, 10), max_size=200))
def test_no_pattern_of_requests_beats_the_limit(rate, times):
    assert admitted(rate, sorted(times)) <= max(2 * rate, 1) + rate * max(times, default=0) + 0.001


@given(st.floats(0.01, 50))
def test_waiting_as_told_is_enough(rate):
    bucket, wait = Bucket(0, NOW).draw(rate, NOW)
    assert wait > 0
    assert bucket.draw(rate, NOW + wait + 0.001)[1] == 0


def test_a_tenant_s_keys_share_its_limit_and_no_other_tenant_does(admin, outsider):
    tenant = admin.post("/v1/admin/tenants", {"name": "slow", "rate_rps": 0.001}).ok()
    address = f"/v1/admin/tenants/{tenant['id']}"
    second = Api(admin.post(f"{address}/keys").ok()["api_key"])
    assert Api(tenant["api_key"]).get("/v1/users").status == 200
    refused = second.post("/v1/memories", {"user_id": "ann", "memories": ["Tea"]})
    assert refused.json()["error"]["code"] == "rate_limited"
    assert (refused.status, 900 < int(refused.headers["Retry-After"]) <= 1000) == (429, True)
    assert second.get("/v1/memory_stores").json()["error"]["type"] == "rate_limit_error"
    assert outsider.get("/v1/users").status == 200
    admin.patch(address, {"rate_rps": 0}).ok()
    assert second.get("/v1/users").ok()["data"] == []
