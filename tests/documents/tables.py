from documents.models import Collection, Document, Passage
from longmemory.index.models import Entry, Scope


def nothing_is_stored():
    tables = Document.with_hidden, Passage.objects, Collection.objects, Entry.objects, Scope.objects
    return not any(table.exists() for table in tables)
