"""A scope to put texts in and search, as the index's callers do."""

from datetime import UTC, datetime, timedelta
from itertools import count

from longmemory.search import matching, selectors, services
from longmemory.search.selectors import Query

NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)  # a Wednesday
EVERYDAY = [
    "I prefer window seats and never check a bag",
    "My sister Dana moved to Lisbon last year",
    "The car needs new tyres before winter",
    "Plays the cello in a small orchestra",
    "Dentist is on Harbour Street, second floor",
    "Reads science fiction on the train",
    "Our cat Miso hates the vacuum cleaner",
    "Pays rent on the 3rd of each month",
]

_refs = count(1)


def day(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


class Shelf:
    def __init__(self, tenant_id):
        self.id = services.create_scope(tenant_id=tenant_id).pk
        self.texts = {}

    def add(self, *texts, at=NOW, apart=timedelta(0), expires_at=None):
        refs = [next(_refs) for _ in texts]
        analysed = [
            services.analyse(text, occurred_at=at + apart * n) for n, text in enumerate(texts)
        ]
        services.add(
            self.id, [services.Item(*pair, expires_at) for pair in zip(refs, analysed, strict=True)]
        )
        self.texts.update(zip(refs, texts, strict=True))
        return refs

    def remove(self, *refs):
        services.remove(self.id, refs)

    def rank(self, text, count=10, **options):
        return selectors.rank(Query(text, NOW, UTC), [self.id], count=count, **options).hits

    def match(self, text, count=5, **options):
        return matching.match(Query(text, NOW, UTC), self.id, count=count, **options)

    def ranked(self, text, count=10, **options):
        return self.read(self.rank(text, count, **options))

    def matched(self, text, count=5, **options):
        return self.read(self.match(text, count, **options))

    def read(self, hits):
        return [self.texts[hit.ref][hit.start : hit.end] for hit in hits]

    def outcome(self, hits):
        """All that hits say, apart from their refs."""
        return [(text, *hit[1:5]) for text, hit in zip(self.read(hits), hits, strict=True)]
