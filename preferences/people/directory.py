"""An owner's people during one write."""

from django.db.models import Model

from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.erasures import report_owner_erased
from longmemory.core.errors import Invalid
from longmemory.tenants.models import Owner
from preferences.assertions import habits
from preferences.assertions import services as assertions
from preferences.models import PERSON_ID, Person
from preferences.people import names
from preferences.people.names import SELF, handle


class Ambiguous(Invalid):
    def __init__(self, reference: str, candidates: list[Person], field: str) -> None:
        fitting = ", ".join(names.label(person) for person in candidates[:5])
        super().__init__(
            f'"{reference}" fits more than one person ({fitting}). Use a name or a person id.',
            field=field,
            unresolved=[names.unresolved(reference, candidates)],
        )


class People:
    """Reads the people once, so make it inside the write that uses it."""

    def __init__(self, owner: Owner) -> None:
        self.owner = owner
        self.directory = names.Directory(owner.people.order_by("id"))

    def find(self, reference: str, field: str = "person") -> Person | None:
        return only(reference, self.directory.candidates(reference), field)

    def ensure(self, reference: str) -> Person:
        if person := self.find(reference):
            return person
        if described := names.described(reference):
            return self.ensure_described(*described)
        if reference == names.EVERYONE or PERSON_ID.matches(reference):
            raise Invalid(f'"{reference}" is not one of this user\'s people.', field="person")
        return self.create(*names.introduce(reference), aliases=[])

    def ensure_described(self, name: str, relation: str) -> Person:
        """ "My daughter Ana" names the one daughter who had no name, or else adds a person."""
        related = self.directory.answering_to(relation)
        is_close = handle(relation) in names.CLOSE_RELATIONS
        if is_close and len(related) == 1 and names.is_nameless(related[0]):
            return self.update(related[0], name, relation, [])
        return self.create(name, relation, aliases=[])

    def create(self, name: str, relation: str, aliases: list[str]) -> Person:
        person = self.owner.people.create(name=name, relation=relation, aliases=aliases)
        self.directory.add(person)
        return person

    def ensure_imported(self, person: Person) -> tuple[Person, bool]:
        """Who an imported person is here, and whether they are new."""
        alike = self.directory.answering_to(person.relation or person.name)
        same_name = [
            known
            for known in alike
            if person.relation == SELF or names.label(known) == names.label(person)
        ]
        if same := self.directory.answering_to(person.public_id) or same_name:
            return same[0], False
        person.owner = self.owner
        person.save()
        self.directory.add(person)
        return person, True

    def upsert(self, name: str, relation: str, aliases: list[str]) -> tuple[Person, bool]:
        """The person of that name, brought up to date, and whether they are new."""
        if SELF in (handle(name), handle(relation)):
            relation = SELF
        known = self.find(SELF) if relation == SELF else self.named(name)
        placeholders = [other for other in self.placeholders(relation, aliases) if other != known]
        if not known and not placeholders:
            name, implied = names.introduce(name)
            return self.create(name, relation or implied, distinct(aliases)), True
        person = known or placeholders.pop(0)
        for placeholder in placeholders:
            self.merge(placeholder, person)
        return self.update(person, name, relation, aliases), False

    def update(self, person: Person, name: str, relation: str, aliases: list[str]) -> Person:
        self.directory.remove(person)
        update(person, name, relation, aliases)
        self.directory.add(person)
        return person

    def named(self, name: str) -> Person | None:
        fitting = self.directory.answering_to(name)
        if handle(name) not in names.RELATIONS and not PERSON_ID.matches(name):
            fitting = [person for person in fitting if handle(person.name) == handle(name)]
        return only(name, fitting, "name")

    def placeholders(self, relation: str, aliases: list[str]) -> list[Person]:
        """Those known only as "wife" or the like, who turn out to be the person now described."""
        words = [*aliases, relation] if handle(relation) in names.SOLE_RELATIONS else aliases
        fitting = (person for word in words for person in self.directory.answering_to(word))
        nameless = filter(names.is_nameless, dict.fromkeys(fitting))
        return [person for person in nameless if person.relation != SELF]

    def merge(self, person: Person, into: Person) -> Person:
        """Make two people one, and return the one that remains. The user always does."""
        if person.relation == SELF:
            person, into = into, person
        if person != into:
            self.directory.remove(person)
            self.directory.remove(into)
            merge(person, into)
            self.directory.add(into)
        return into

    def forget(self, person: Person) -> None:
        self.directory.remove(person)
        person.delete()
        report_owner_erased(self.owner.tenant_id, self.owner.name)
        request_scrub()


def only(reference: str, candidates: list[Person], field: str) -> Person | None:
    if len(candidates) > 1:
        raise Ambiguous(reference, candidates, field)
    return candidates[0] if candidates else None


def distinct(aliases: list[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for alias in aliases:
        first_spellings.setdefault(handle(alias), alias)
    return [alias for word, alias in first_spellings.items() if word]


def update(person: Person, name: str, relation: str, aliases: list[str]) -> None:
    is_a_name = handle(name) not in (SELF, *names.RELATIONS) and not PERSON_ID.matches(name)
    if names.is_nameless(person) and is_a_name:
        person.name = name
    elif person.relation == SELF and is_a_name and handle(name) != handle(person.name):
        aliases = [*aliases, name]
    if relation and person.relation != SELF:
        person.relation = relation
    person.aliases = distinct([*person.aliases, *aliases])
    person.save()


def merge(person: Person, into: Person) -> None:
    seen_twice = into.observations.values("source")
    person.observations.filter(source__in=seen_twice).delete()  # An event counts once.
    assertions.combine(person, into)
    move_rows(person, into)
    person.delete()
    habits.reconsider(into.observations.iterator())
    known = {handle(word) for word in (into.name, into.relation or person.relation)}
    if names.is_nameless(into):
        known.add(handle(person.name))
    words = [word for word in (person.name, person.relation) if handle(word) not in known]
    update(into, person.name, into.relation or person.relation, [*words, *person.aliases])


def move_rows(person: Model, into: Model) -> None:
    """Point every row that refers to the person, in any app, at the other."""
    for relation in person._meta.related_objects:
        rows = getattr(person, str(relation.get_accessor_name()))
        rows.update(**{relation.field.name: into})
