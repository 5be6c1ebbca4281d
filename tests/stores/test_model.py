"""Notes behave like a dict of paths, whatever is done to them in whatever order."""

import unicodedata

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from tests.stores.helpers import Shelf, Tool, if_unchanged, new_task

# Neighbours of "/" in code point order, two cases, two spellings of one letter, and LIKE's marks.
names = st.sampled_from(["a", "a.", "a0", "a b", "A", "_", "é", "e\u0301", "😀"])
paths = st.lists(names, min_size=1, max_size=3).map(lambda parts: "/" + "/".join(parts))
texts = st.sampled_from(["", "tea", "coffee"])
picks = st.integers(0, 99)
has_notes = precondition(lambda self: self.texts)


def nfc(path):
    return unicodedata.normalize("NFC", path)


def within(path, folder):
    return f"{path}/".startswith(f"{folder}/")


class Notes(RuleBasedStateMachine):
    def __init__(self, api):
        super().__init__()
        self.store = Shelf.new(api)
        task = new_task(api, self.store.resource())
        self.tool, self.mount = Tool(api, task_id=task["id"]), task["resources"][0]["mount_path"]
        self.texts, self.notes, self.history = {}, {}, []

    def pick(self, number):
        return sorted(self.texts)[number % len(self.texts)]

    def pick_folder(self, number, depth):
        return "/".join(self.pick(number).split("/")[: depth + 1])

    def is_free(self, path, moving=None):
        return not any(within(p, path) or within(path, p) for p in self.texts if p != moving)

    def put(self, operation, path, note, text):
        self.notes[path], self.texts[path] = note, text
        self.history.append((operation, path, text))

    def take(self, path):
        return self.notes.pop(path), self.texts.pop(path)

    @rule(path=paths, text=texts)
    def create(self, path, text):
        answer = self.store.try_write(path, text)
        assert answer.status == (200 if self.is_free(nfc(path)) else 409)
        if answer.status == 200:
            self.put("created", nfc(path), answer.json(), text)

    @has_notes
    @rule(number=picks, path=st.none() | paths, text=st.none() | texts, read=texts)
    def change_or_move(self, number, path, text, read):
        old = self.pick(number)
        new, new_text = nfc(path or old), self.texts[old] if text is None else text
        same = (new, new_text) == (old, self.texts[old])
        guard = if_unchanged(read) if read else None
        allowed = same or (read in ("", self.texts[old]) and self.is_free(new, moving=old))
        answer = self.store.change(self.notes[old], path=path, content=text, precondition=guard)
        assert answer.status == (200 if allowed else 409)
        if allowed and not same:
            self.put("modified", new, self.take(old)[0], new_text)

    @has_notes
    @rule(number=picks)
    def delete(self, number):
        path = self.pick(number)
        self.store.delete(self.take(path)[0]).ok()
        self.history.append(("deleted", path, None))

    @has_notes
    @rule(number=picks, depth=st.integers(1, 2), new=paths.map(nfc))
    def move_folder(self, number, depth, new):
        old = self.pick_folder(number, depth)
        free = self.is_free(new) and not within(new, old)
        self.tool("rename", not free, old_path=self.mount + old, new_path=self.mount + new)
        for path in sorted(path for path in self.texts if free and within(path, old)):
            self.put("modified", new + path.removeprefix(old), *self.take(path))

    @has_notes
    @rule(number=picks, depth=st.integers(0, 2), shallow=st.booleans(), limit=st.integers(1, 12))
    def list_folder(self, number, depth, shallow, limit):
        prefix = self.pick_folder(number, depth) + "/"
        below = [path.removeprefix(prefix) for path in self.texts if path.startswith(prefix)]
        entries = {"".join(rest.partition("/")[:2]) if shallow else rest for rest in below}
        listed = self.store.paths(path_prefix=prefix, depth=int(shallow), limit=limit)
        assert listed == [prefix + entry for entry in sorted(entries)]

    def teardown(self):
        assert self.store.texts() == self.texts
        assert self.store.history() == self.history
        assert set(self.store.found("tea")) - {""} == set(self.texts.values()) - {""}


def test_notes_match_the_model(api):
    brief = settings(max_examples=8, stateful_step_count=30)
    run_state_machine_as_test(lambda: Notes(api), settings=brief)
