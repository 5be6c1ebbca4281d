"""What every wrapper and adapter must do."""

SYSTEM = "You are a careful assistant."
FACT = "I am allergic to shellfish."
QUESTION = "Is there any food that I am allergic to?"
ANSWER = "Very well then."
ASIDE = "Let me look."  # Said beside a tool call.


def saved(memory, user):
    return [(m.role, m.text) for m in memory.each(memory.list_memories, user)][::-1]


def check_remembers(memory, user, talk):
    """`talk(user, conversation, text)` runs a turn with one tool call, and returns both prompts."""
    talk(user, "first", FACT)
    memory.sent.clear()
    prompts = talk(user, "second", QUESTION)

    assert memory.sent == ["/v1/search", "/v1/memories"], memory.sent
    assert len(prompts) == 2
    for prompt in prompts:
        assert prompt.count(FACT) == 1
        assert prompt.index(SYSTEM) < prompt.index(FACT)
    said = [("user", FACT), ("assistant", ANSWER), ("user", QUESTION), ("assistant", ANSWER)]
    assert saved(memory, user) == said
    conversations = memory.list_conversations(user).data
    assert [each.conversation_id for each in conversations] == ["second", "first"]
    assert FACT not in "".join(talk(f"not {user}", "third", QUESTION))
