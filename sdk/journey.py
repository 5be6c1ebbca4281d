"""Save, upload, search and edit a store through the generated client: `journey.py URL KEY`."""

import sys
from io import BytesIO

from longmemory_client import AuthenticatedClient, models
from longmemory_client.api.documents import upload_documents
from longmemory_client.api.memories import save
from longmemory_client.api.memory_stores import create_note, create_store, get_store, update_note
from longmemory_client.api.search import search
from longmemory_client.types import File

client = AuthenticatedClient(sys.argv[1], token=sys.argv[2], raise_on_unexpected_status=True)

memories = ["Allergic to shellfish.", models.NewMemoryRequest(text="Bakes bread.", topic="work")]
save.sync(client=client, body=models.SaveRequest(user_id="ann", memories=memories))

menu = File(BytesIO(b"Dinner menu --+++ vegetable biryani."), file_name="menu.txt")
upload_documents.sync(client=client, body=models.FileUploadRequest(file=[menu]))

store = create_store.sync(client=client, body=models.NewStoreRequest(name="Customers"))
first = models.NewNoteRequest(path="/lee.md", content="Lee has dinner at six.")
note = create_note.sync(store.id, client=client, body=first)
change = models.NoteChangeRequest(content="Lee has dinner at eight.")
update_note.sync(store.id, note.id, client=client, body=change)

question = models.SearchRequest(user_id="ann", query="dinner menu", memory_store_ids=[store.id])
print(search.sync(client=client, body=question).context)
print(get_store.sync("memstore_" + "0" * 32, client=client).error.type_)
