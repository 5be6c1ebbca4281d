def test_stats_count_only_the_callers_tenant(api, outsider):
    rule = {"who": "wife", "topic": "diet", "value": "vegan", "type": "must", "until": ""}
    api.save("a", "b", preferences=[rule], events=[{"kind": "order", "text": "Soup"}])
    api.post("/v1/documents", {"name": "menu.txt", "text": "Soup"}).ok()
    ones = ["users", "memory_stores", "preferences", "events", "documents", "passages"]
    assert api.get("/v1/stats").ok() == dict.fromkeys(ones, 1) | {"memories": 2, "people": 2}
    assert set(outsider.get("/v1/stats").ok().values()) == {0}
