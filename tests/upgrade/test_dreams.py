"""A dream works on what 0.1.0 wrote, and its copy leaves the files when the user is erased."""

import pytest

from tests.clients import LiveApi
from tests.dreams.helpers import Dreamt
from tests.maintenance.tools import eventually, success, traces
from tests.stores.helpers import Shelf
from tests.upgrade.test_released_data import FACTS, released, server  # noqa: F401


@pytest.mark.sqlite
def test_a_dream_on_released_data(released):  # noqa: F811
    with released:
        api = LiveApi(released.port, FACTS["key"])
        api.save(
            "The zanzibar cat sleeps indoors.",
            {"text": "zanzibar cat sleeps indoors", "topic": "pets"},
        )
        before = set((own := Shelf.own(api)).texts().values())
        dream = Dreamt(own)
        eventually(lambda: dream.read()["ended_at"])
        gone = before - set(Shelf(api, dream.output_id).texts().values())
        assert gone == {
            "The zanzibar cat sleeps indoors.",
            "Has a museum pass.",
        }  # The pass has expired.
        success(released, "verify")
        api.delete("/v1/users/ann").ok()
        eventually(lambda: not traces(released.data_dir, "zanzibar"))
