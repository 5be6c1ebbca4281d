"""The shipped weights, on the lives of authors whom the classifiers never saw."""

from benchmarks.context import held_out_lives, measure
from benchmarks.harness import batches
from longmemory.search.understanding.areas import AREAS
from training import corpus

# A little short of the figures in docs/figures.md. Raise them as those rise.
AT_LEAST = {"direct": 97, "implicit": 89, "changed": 97, "quiet": 85}
AT_MOST = {"misled": 3, "stale": 20, "silenced": 1, "tokens": 620}


def test_the_held_out_figures_have_not_dropped(api):
    def saved(user):
        user_id = f"user-{users.index(user)}"
        lines = [{"text": line["text"], "occurred_at": line["at"]} for line in user["messages"]]
        for batch in batches(lines):
            api.save(*batch, user_id=user_id)
        return lambda text: api.search(text, user_id=user_id, at=user["now"])["context"]

    users = held_out_lives()
    figures = measure(users, saved)
    assert all(figures[name] >= least for name, least in AT_LEAST.items()), figures
    assert all(figures[name] <= most for name, most in AT_MOST.items()), figures


def test_every_example_names_known_areas_and_lines():
    for life in corpus.lives() + corpus.cards():
        labels = [line.label for line in life.lines if line.label]
        named = [label for line in life.lines for label in line.ends]
        named += [label for question in life.questions for label in question.needs]
        assert set(named) <= set(labels)
        assert {area for line in life.lines for area in line.areas} <= AREAS.keys()
