"""Which texts say the same, and which conflict."""

import pytest

from memories.dreams.text.conflicts import Earlier
from memories.dreams.text.readings import Reading
from memories.dreams.text.repeats import Kept


def notes(*texts, paths=("/a.md", "/b.md")):
    return [Reading(0, "", "", path, text, None) for path, text in zip(paths, texts, strict=True)]


def covers(one, other):
    kept = Kept()
    kept.add(one)
    return kept.replacement(other) is one


def conflicts(old, new):
    earlier = Earlier()
    earlier.add(old)
    return earlier.compare(new, {})[0] == [old]


@pytest.mark.parametrize(
    "texts",
    [
        ("The staging database runs on port 5433.", "note: staging DB is on port 5433"),
        ("Run `make lint` before every commit.", "Before each commit, run make lint!"),
        ("Billing is owned by Priya.", "Priya owns billing."),
        ("Never force-push.", "Don't force-push."),
        ("PRs need two approvals.", "A pull request requires 2 approvals."),
        ("# Logging\nLogs go to Loki. They stay a week.", "Logs go to Loki."),
        ("Der Server läuft auf Port 80.", "der Server läuft auf Port 80"),
    ],
)
def test_the_first_says_all_that_the_second_does(texts):
    assert covers(*notes(*texts))


@pytest.mark.parametrize(
    "texts",
    [
        ("It listens on port 5433.", "It listens on port 5434."),
        ("Priya owns billing.", "Tom owns billing."),
        ("Deploy on Friday.", "Deploy on Monday."),
        ("Deploy on Friday.", "Deploy on Fridays."),
        ("Deploy on Friday.", "Don't deploy on Friday."),
        ("Sam is vegan.", "Sam was vegan."),
        ("Sam is vegan.", "Is Sam vegan?"),
        ("Sam may drive.", "Sam must drive."),
        ("Don't always rebase.", "Don't rebase."),
        ("You don't have to sign.", "You must not sign."),
        ("Not all tests pass.", "All tests do not pass."),
        ("Ann pays Bo.", "Bo pays Ann."),
        ("Ann pays on Friday.", "Ann is paid on Friday."),
        ("Ann is Bo's boss.", "Bo is Ann's boss."),
        ("Ann is the boss of Bo.", "Ann's boss is Bo."),
        ("I owe Ann $5 for lunch.", "Ann owes me $5 for lunch."),
        ("I am vegan.", "We are vegan."),
        ("The API uses Redis.", "Redis uses the API."),
        ("Use tabs, not spaces.", "Use spaces, not tabs."),
        ("Lint before you test.", "Test before you lint."),
        ("Fly to Oslo from Rome.", "Fly from Oslo to Rome."),
        ("Leave in 5 days.", "Leave for 5 days."),
        ("The limit is 5.", "The limit is -5."),
        ("The fee is $5.", "The fee is €5."),
        ("Pin Python 3.1.", "Pin Python 3.10."),
        ("Pass -v to the tool.", "Pass -V to the tool."),
        ("The flag is on.", "The flag is off."),
        ("Turn on the cache.", "Turn off the cache."),
        ("Stay on plan A.", "Stay on plan B."),
        ("Run git add . first", "Run git add first"),
        ("Deploying on Friday is banned.", "Deploying on Friday."),
        ("Stop it. Copy it.", "Copy it. Stop it."),
        ("# Staging\nThe port is 80.", "The port is 80."),
        ("This no longer holds.\nThe port is 80.", "The port is 80."),
        ("```\nx = a\n```", "```\nx = the\n```"),
        ("db:\n  port: 1\ntls: 2", "db:\n  port: 1\n  tls: 2"),
        ("服务器端口是80", "服务器端口不是80"),
    ],
)
def test_look_alikes_are_not_the_same(texts):
    one, other = notes(*texts)
    assert not covers(one, other) and not covers(other, one)


@pytest.mark.parametrize(
    ("text", "paths", "is_same"),
    [
        ("Prefers email.", ["/sam.md", "/ana.md"], False),
        ("The contract ends in May.", ["/customers/sam.md", "/customers/ana.md"], False),
        ("The fix is a restart.", ["/tickets/101.md", "/tickets/102.md"], False),
        ("The cache port is 80.", ["/staging/ports.md", "/prod/ports.md"], False),
        ("The backup failed twice.", ["/log/2026-01-03.md", "/log/2026-01-04.md"], False),
        ("Sam prefers email.", ["/customers/sam.md", "/customers/sam-2.md"], True),
        ("The cache port is 80.", ["/agent-a/ports.md", "/agent-b/cache.md"], True),
    ],
)
def test_a_path_may_say_who_or_when(text, paths, is_same):
    assert covers(*notes(text, text, paths=paths)) is is_same


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("The cache listens on port 80.", "The cache port is 81.", True),
        ("Releases go out on Tuesdays.", "Releases go out on Thursdays.", True),
        ("Priya owns the billing service.", "Tom owns the billing service.", True),
        ("The panel needs a VPN.", "The panel doesn't need a VPN.", True),
        ("Run the tests with nose.", "We switched from nose to pytest for the tests.", True),
        ("The auth port is 80.", "The mail port is 81.", False),
        ("Ran the suite: 212 passed.", "Ran the suite: 214 passed.", False),
        ("Sam is allergic to nuts.", "Sam is allergic to fish.", False),
        ("Use 2 spaces for YAML.", "Use 4 spaces for Python.", False),
        ("# Sam\nThe fee is 5.", "# Ana\nThe fee is 6.", False),
    ],
)
def test_conflicts(old, new, expected):
    assert conflicts(*notes(old, new)) is expected
