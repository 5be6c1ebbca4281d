"""What `context` makes of a chat: the facts a request needs, what changed, and when to be quiet."""

from datetime import UTC, datetime, timedelta
from itertools import product

import pytest

THINGS = ["the bicycle", "a lamp", "the garden gate", "an old radio", "the piano"]
DEEDS = ["paint", "sell", "repair", "borrow", "clean", "move", "measure", "insure"]
START = datetime(2026, 1, 5, 9, tzinfo=UTC)
ALLERGY = "User: i'm allergic to peanuts btw, is pesto ok?"
KNEE = "User: tore my ACL skiing, still can't bend the knee much"
LEEDS, BRISTOL = "User: I live in Leeds", "User: we moved house, Bristol is home now"


def on(day, text, seconds=0, **more):
    at = START + timedelta(days=day, seconds=seconds)
    return {"text": text, "occurred_at": at.isoformat(), **more}


def notes(answer):
    return [line for line in answer["context"].splitlines() if line.startswith("- [")]


def by_text(answer):
    return {memory["text"]: memory for memory in answer["memories"] + answer["related"]}


@pytest.fixture
def chat(api):
    """Forty unrelated lines."""
    pairs = enumerate(product(DEEDS, THINGS))
    api.save(*(on(3 * n + 1, f"User: how do people {deed} {thing}?") for n, (deed, thing) in pairs))
    return api


@pytest.mark.parametrize(
    ("request_", "fact"), [("book me a table", ALLERGY), ("plan a workout", KNEE)]
)
def test_a_request_gets_the_fact_that_it_depends_on(chat, request_, fact):
    chat.save(on(2, ALLERGY), on(5, KNEE))
    answer = chat.search(request_)
    assert fact in answer["context"]
    relevance = by_text(answer)[fact]["relevance"]
    assert relevance["matched"] == []
    assert any(reason.startswith("a lasting fact about") for reason in relevance["reasons"])


@pytest.mark.parametrize("verb", ["Ordered", "Had"])
@pytest.mark.parametrize(
    "query", ["order dinner for me and my wife", "what should I have for dinner?"]
)
def test_a_plain_allergy_outlasts_a_dozen_dinners(api, query, verb):
    api.save("Allergic to shellfish, carries an EpiPen.")
    dishes = "pizza ramen tacos curry sushi salad burgers pasta falafel steak soup dumplings"
    api.save(*(f"{verb} {dish} for dinner" for dish in dishes.split()))
    answer = api.search(query)
    assert "Allergic to shellfish" in answer["context"]
    assert "outdated" not in answer["context"]


def test_related_is_what_context_shows_beyond_the_memories(api):
    api.save(ALLERGY, *(f"User: what is a good table saw, option {n}?" for n in range(20)))
    answer = api.search("book me a table for dinner")
    listed = [memory["id"] for memory in answer["memories"]]
    assert len(listed) == 10
    assert all(each["in_context"] and each["id"] not in listed for each in answer["related"])
    shown = [memory for memory in by_text(answer).values() if memory["in_context"]]
    assert sorted(line.split("] ", 1)[1] for line in notes(answer)) == sorted(
        m["text"] for m in shown
    )


def test_a_count_sets_what_context_holds(chat):
    chat.save(on(2, ALLERGY), on(5, KNEE))
    answer = chat.search("find me somewhere to eat", memories=3)
    assert (len(notes(answer)), answer["related"]) == (3, [])


@pytest.mark.parametrize("order", [1, -1])
def test_a_line_comes_with_the_later_one_that_changes_it(chat, order):
    for line in [on(2, LEEDS), on(200, BRISTOL)][::order]:
        chat.save(line)
        answer = chat.search("where do I live?", memories=1)
    assert notes(answer)[-1].endswith(BRISTOL)
    assert BRISTOL in chat.search("Leeds", memories=1)["context"]


def test_a_withdrawn_taste_is_shown_and_marked_until_the_change_is_gone(chat):
    old, new = "I love eating oysters", "I don't eat oysters any more"
    change = chat.save(on(2, old), on(90, new))["stored"][1]["id"]
    answer = chat.search("What do I love eating?")
    assert [line for line in notes(answer) if "oysters" in line] == [
        f"- [2026-01-07, likely outdated] {old}",
        f"- [2026-04-05] {new}",
    ]
    assert by_text(answer)[old]["outdated_by"] == change
    assert "changes an earlier note" in by_text(answer)[new]["relevance"]["reasons"]
    chat.patch(f"/v1/memories/{change}", {"text": "My sister plays the tuba"}).ok()
    assert by_text(chat.search("What do I love eating?"))[old]["outdated_by"] is None
    chat.patch(f"/v1/memories/{change}", {"text": new}).ok()
    assert by_text(chat.search("What do I love eating?"))[old]["outdated_by"] == change
    chat.delete(f"/v1/memories/{change}").ok()
    assert "outdated" not in chat.search("What do I love eating?")["context"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I'm allergic to peanuts", "I'm also allergic to sesame"),
        ("Allergic to peanuts", "Allergic to sesame"),
        ("I live in Leeds", "My sister lives in Bristol"),
        ("Has a cat called Miso", "Has a dog called Bruno"),
        ("Ana owns the billing service.", "The billing service is owned by Ana."),
        ("Likes tea", "Likes iced tea"),
        ("Walked 6,200 steps today", "Walked 8,500 steps today"),
    ],
)
def test_a_look_alike_outdates_nothing(chat, one, other):
    chat.save(on(2, one), on(90, other))
    assert by_text(chat.search(one))[one]["outdated_by"] is None


def test_nothing_outside_a_filter_reaches_the_context(chat):
    chat.save(on(2, LEEDS, metadata={"app": "a"}), on(200, BRISTOL), on(9, ALLERGY))
    answer = chat.search("find a restaurant near where I live", metadata={"app": "a"})
    assert notes(answer) == [f"- [2026-01-07] {LEEDS}"]


def test_a_short_answer_and_its_question_come_together(api):
    turns = ["Allergic to nuts?", "yes", "Do you smoke?", "no", "Are you pregnant?", "yes"]
    api.save(*(f"{('Assistant', 'User')[n % 2]}: {text}" for n, text in enumerate(turns)))
    for count in 1, 10:
        lines = [line[15:] for line in notes(api.search("is the user pregnant?", memories=count))]
        assert lines[-2:] == ["Assistant: Are you pregnant?", "User: yes"]


@pytest.mark.parametrize(
    "message",
    ["hi", "hello there!", "thanks", "What is the capital of Peru?", "write a haiku about rain"],
)
def test_a_message_that_needs_no_memory_gets_only_rules_and_pins(chat, message):
    rule = {"who": "self", "topic": "diet", "value": "vegan", "type": "must", "until": ""}
    pin = on(1, "Call me Sam", pinned=True)
    chat.save(on(2, ALLERGY), on(5, KNEE), on(6, "User: hi"), pin, preferences=[rule])
    answer = chat.search(message)
    assert notes(answer) == ["- [2026-01-06] Call me Sam"]
    assert "[RULE] diet: vegan" in answer["context"]
    assert (len(answer["memories"]), answer["omitted"]) == (10, 0)


def test_a_greeting_does_not_fetch_the_line_that_began_with_one(chat):
    chat.save(on(2, "User: Hi! I am Noor, I teach maths in Utrecht"), on(5, KNEE))
    assert chat.search("hi")["context"] == ""


def test_a_request_gets_every_fact_while_they_are_few(api):
    api.save("User: I am allergic to shellfish.", "Assistant: Noted.", "User: I live in Leeds.")
    context = api.search("Find me a restaurant nearby.")["context"]
    assert "shellfish" in context
    assert "Leeds" in context


def test_a_question_about_advice_gets_the_reply(chat):
    asked, reply = "User: can you recommend a book?", "Assistant: Try Children of Time."
    chat.save(on(2, asked), on(2, reply, seconds=5))
    assert reply in chat.search("What book did you recommend to me?")["context"]


def test_faint_links_between_similar_notes_do_not_fill_the_context(api):
    api.save(*(f"Ticket {n} was closed at desk {n % 7}." for n in range(100)))
    api.save("Allergic to shellfish", "Loves Thai food", "Is vegetarian")
    lines = notes(api.search("what should we cook tonight?"))
    assert sum("Ticket" not in line for line in lines) == 3
    assert len(lines) <= 12


def test_a_general_question_gets_the_note_that_answers_it(chat):
    chat.save("The boiling point of our glycol mix is 108 degrees")
    assert "108" in chat.search("What is the boiling point of glycol?")["context"]


@pytest.mark.parametrize(
    "message", ["Wer gewann das Spiel?", "¿cuál es la capital de Perú?", "你好", "что такое дождь"]
)
def test_another_language_is_never_silenced(chat, message):
    assert len(notes(chat.search(message))) == 10


def test_memories_in_another_language_reach_an_english_request(api):
    api.save("Soy alérgica a los cacahuetes", "我对花生过敏", "Hates noisy restaurants")
    assert len(notes(api.search("book me a table"))) == 3


def test_the_assistant_does_not_crowd_out_the_user(chat):
    own = ["User: I built a Spitfire kit in March", "User: finished my Tiger tank kit last night"]
    advice = ["glue", "paint", "decals", "sanding", "primer", "tools"]
    replies = [f"Assistant: When building model kits, take care with the {x}." for x in advice]
    chat.save(*(on(7 * n, text) for n, text in enumerate([*own, *replies])))
    assert set(own) <= set(chat.found("which model kits have I built?")[:5])


@pytest.mark.parametrize("label", ["Model: Toyota Yaris", "Assistant: Priya Nair, extension 204"])
def test_a_label_is_not_an_assistants_line(api, label):
    api.save(label, "Asked about the model of phone", "Wants a new assistant manager", "Likes tea")
    assert api.found(label.replace(":", "").rsplit(" ", 1)[0])[0] == label
    assert label in api.search("what do you know about me?")["context"]


def test_a_score_and_a_place_belong_to_their_own_text(chat):
    fact, mention = (
        "My passport number is X4410293",
        "Could not find my passport number on the form",
    )
    chat.save(on(2, fact), on(90, mention))
    first, second = chat.search("what is my passport number?")["memories"][:2]
    assert (first["text"], second["text"]) == (fact, mention)
    assert first["relevance"]["score"] > second["relevance"]["score"]


def test_the_newer_goes_first_and_keeps_its_own_score(api):
    texts, scores = ["Lives in Porto", "Lives in a village near Ghent"], []
    for user, order in ("ann", 1), ("bob", -1):
        api.save(*(on(n * 300, text) for n, text in enumerate(texts[::order])), user_id=user)
        found = api.search("lives", user_id=user)["memories"]
        assert [memory["text"] for memory in found] == texts[::-order]
        scores.append({memory["text"]: memory["relevance"]["score"] for memory in found})
    assert scores[0] == pytest.approx(scores[1], abs=0.01)
