def check_subset(schema):
    """The part of JSON Schema that every provider accepts."""
    allowed = {"type", "properties", "required", "additionalProperties", "items", "enum"}
    assert set(schema) <= {*allowed, "description"}
    assert "" not in schema.get("enum", [])
    if schema["type"] == "object":
        assert schema["required"] == list(schema["properties"])
        assert schema["additionalProperties"] is False
        for inner in schema["properties"].values():
            check_subset(inner)
    elif schema["type"] == "array":
        check_subset(schema["items"])


def test_the_kit(api):
    kit = api.get("/v1/piggyback").ok()
    assert list(kit["reply_schema"]["properties"]) == [
        "reply",
        "memories",
        "outdated",
        "preferences",
    ]
    assert kit["tool"]["name"] in kit["instructions"]
    check_subset(kit["reply_schema"])
    check_subset(kit["tool"]["input_schema"])


def test_the_ops_tools_output_is_applied_as_it_is(ann):
    tool = ann.api.get("/v1/schema/ops").ok()
    assert tool["name"] == "emit_memory_ops"
    check_subset(tool["input_schema"])
    blank = dict.fromkeys(tool["input_schema"]["properties"]["ops"]["items"]["required"], "")
    blank |= {"aliases": [], "polarity": "fact", "confidence": 1, "replace": False}
    blank["context"] = {"time_of_day": "any", "day": "any", "location": "", "occasion": ""}
    results = ann.ops(
        blank | {"op": "person_upsert", "name": "Priya", "relation": "wife"},
        blank | {"op": "assert", "person": "wife", "key": "diet", "value": "vegan"},
        blank | {"op": "assert", "key": "diet", "value": "keto", "polarity": "Rule"},
        blank | {"op": "retract", "key": "diet"},
    )
    assert results[-1]["action"] == "retracted"
    assert ann.lines(persons=["*"]) == ["- Priya (wife): diet: vegan"]
