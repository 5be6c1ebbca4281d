from memories.dreams.models import Dream
from memories.dreams.running import run_dreams
from stores.models import Store

DREAMS = "/v1/dreams"


def request_for(store_id, *, in_place=False, sessions=(), **more):
    store = {"memory_store_id": store_id}
    inputs = [{"type": "memory_store", **store}]
    inputs += [{"type": "sessions", "session_ids": list(sessions)}] if sessions else []
    behavior = {"output_behavior": {"type": "update_existing", **store}} if in_place else {}
    return {"inputs": inputs, **behavior, **more}


class Dreamt:
    """One dream, through the API. No housekeeping runs in this process, so `run` stands for it."""

    def __init__(self, store, **options):
        self.api = store.api
        self.started = self.api.post(DREAMS, request_for(store.id, **options)).ok()
        self.id = self.started["id"]
        self.url = f"{DREAMS}/{self.id}"

    def run(self, expected="completed"):
        run_dreams()
        assert self.read()["status"] == expected, self.read()
        return self

    def read(self):
        return self.api.get(self.url).ok()

    @property
    def output_id(self):
        return self.read()["outputs"][0]["memory_store_id"]

    def findings(self, **query):
        return self.api.every(f"{self.url}/findings", **query)

    def kinds(self):
        return [(finding["kind"], finding["status"]) for finding in self.findings()]

    def settle(self, finding, keep):
        return self.api.post(f"{self.url}/findings/{finding['id']}", {"keep": keep})

    def undo(self, finding):
        return self.api.post(f"{self.url}/findings/{finding['id']}/undo")


def tidy(store, **options):
    return Dreamt(store, in_place=True, **options).run()


def fill(store, *texts):
    return [store.write(f"/notes/{n}.md", text) for n, text in enumerate(texts)]


def canceled_dream_with_finding(api, store_id, note_id):
    """Ids that every route of dreams accepts: only a canceled one can be canceled and archived."""
    dream_id = api.post(DREAMS, request_for(store_id)).ok()["id"]
    api.post(f"{DREAMS}/{dream_id}/cancel").ok()
    finding = Dream.objects.get(public_id=dream_id).findings.create(
        store=Store.objects.get(public_id=store_id),
        kind="conflict",
        status="open",
        is_question=True,
        note_ids=[note_id],
        version_ids=[],
    )
    return {"dreams": dream_id, "findings": finding.public_id}
