import json

import pytest

from tests.console.visitors import Visitor


def ask(visitor, api, **options):
    asked = {"tenant": api.tenant.public_id, "user_id": "ann", "query": "green tea"} | options
    return visitor.open("/admin/playground/", **asked)


def test_it_shows_exactly_what_the_api_answers(api, member):
    rule = {"topic": "allergy", "value": "nuts", "type": "must"}
    api.save("Likes green  tea\n& <cake>", "Runs on Sundays", "Has a cat", preferences=[rule])
    page = ask(member, api, memories=2, at="2030-01-01T19:00", timezone="Asia/Tokyo")
    body = json.loads(page.texts("//details//pre")[0])
    answer = api.post("/v1/search", body).ok()
    assert body["memories"] == len(answer["memories"]) == 2
    assert page.root.get_element_by_id("context").text == answer["context"]
    scores = [float(score) for score in page.texts("//*[@class='lm-score'][i]")]
    assert scores == pytest.approx([m["relevance"]["score"] for m in answer["memories"]], abs=0.006)
    assert page.texts("//mark") == ["green", "tea"]
    assert "Total" in page.texts("//dt")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"memories": 201}, "less than or equal to 200"),
        ({"timezone": "Mars"}, "IANA"),
        ({"metadata": "[1]"}, "Must be an object"),
        ({"user_id": "a/b"}, "1 to 255 characters"),
        ({"memory_store_ids": "x"}, "Not a memory store id"),
    ],
)
def test_a_bad_option_is_explained_at_its_field(api, member, option, message):
    page = ask(member, api, **option)
    [error] = page.texts(f"//*[contains(@class, 'errors')][.//*[@name='{next(iter(option))}']]//li")
    assert message in error


def test_an_unknown_user_is_pointed_out(api, member):
    assert "Nothing is remembered about this user" in ask(member, api).text


def test_another_tenant_can_be_neither_searched_nor_completed(api, outsider, member):
    outsider.save("Likes jasmine", user_id="anton")
    api.save("Likes tea")
    assert "jasmine" not in ask(member, outsider, user_id="anton").html
    for tenant, names in (api.tenant, ["ann"]), (outsider.tenant, []):
        found = member.client.get("/admin/users/suggest/", {"tenant": tenant.public_id, "q": "AN"})
        assert found.json() == {"names": names}


def test_an_address_needs_no_tenant_where_there_is_only_one(local):
    local.save("Likes tea")
    page = Visitor().open("/admin/playground/", user_id="ann ", query="tea")
    assert "Likes tea" in page.root.get_element_by_id("context").text
    assert "Forget this memory?" in page.follow("Likes tea").follow("Forget").text


def test_the_demos_changed_fact_is_explained(api, member):
    facts = member.open("/admin/").submit("Load the demo").follow("Facts")
    assert "Likely replaced I drive" in facts.text
    question = {"user_id": "demo-maya", "query": "Do I still drive the Volvo?"}
    answer, page = api.search(**question), ask(member, api, **question)
    hits = answer["memories"] + answer["related"]
    rows = page.texts("//li[.//a[@class='lm-text']]")
    assert any(hit["outdated_by"] for hit in hits)
    for hit, row in zip(hits, rows, strict=True):
        assert ("In the context" in row) == hit["in_context"]
        assert ("Likely outdated by" in row) == bool(hit["outdated_by"])
        assert all(reason.lower() in row.lower() for reason in hit["relevance"]["reasons"])
