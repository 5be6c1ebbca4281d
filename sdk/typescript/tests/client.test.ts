// tests/integrations/run_sdks.py runs these on the installed package, with a server's URL and key.

import assert from "node:assert/strict";
import { once } from "node:events";
import { type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";

import * as client from "longmemory-client";
import { Memory, type SaveFields } from "longmemory-client";
import * as api from "longmemory-client/api";

const memory = new Memory();

test("saves, uploads, searches and edits a store", async () => {
  await memory.save("ann", ["Allergic to shellfish.", { text: "Bakes bread.", topic: "work" }]);
  const menu = new File(["Dinner menu: vegetable biryani."], "menu.txt");
  await memory.call(api.uploadDocuments, { body: { file: [menu] } });

  const store = await memory.call(api.createStore, { body: { name: "Customers" } });
  const path = { memory_store_id: store.id };
  const body = { path: "/lee.md", content: "Lee has dinner at six." };
  const note = await memory.call(api.createNote, { path, body });
  const change = { content: "Lee has dinner at eight." };
  await memory.call(api.updateNote, { path: { ...path, memory_id: note.id }, body: change });

  const found = await memory.search("ann", "dinner menu", { memory_store_ids: [store.id] });
  assert.match(found.context, /dinner at eight/);
  assert.match(found.documents[0].text, /biryani/);
  assert.equal(found.memories.length, 3);
  await assert.rejects(
    memory.call(api.deleteNote, { path: { ...path, memory_id: ".." } }),
    TypeError,
  );
});

test("errors are typed", async () => {
  await assert.rejects(memory.save("a/b", []), { name: "BadRequest", code: "validation_error" });
  const path = { memory_store_id: "memstore_" + "0".repeat(32) };
  await assert.rejects(memory.call(api.getStore, { path }), client.NotFound);
  await assert.rejects(new Memory(memory.url, "wrong").search("ann", "x"), client.Unauthorized);
});

type Failure = (response: ServerResponse) => unknown;
const status =
  (code: number, headers = {}): Failure =>
  (r) =>
    r.writeHead(code, headers).end("<html>");
const hangUp: Failure = (response) => response.destroy();
const order = { kind: "order" };
const preferences = [{ who: "self", topic: "diet", value: "vegan", type: "must" as const }];
const CASES: [
  string,
  Failure,
  SaveFields,
  typeof client.LongMemoryError | typeof client.APIError | null,
][] = [
  ["a refusal", status(429, { "Retry-After": "0" }), { events: [order] }, null],
  ["a long wait", status(429, { "Retry-After": "60" }), {}, client.RateLimited],
  ["a gateway's failure", status(502), { memories: ["x"] }, null],
  ["a gateway's failure with a preference", status(502), { preferences }, client.ServerError],
  ["a lost answer", hangUp, { events: [{ ...order, id: "1" }] }, null],
  [
    "a lost answer with an event that has no id",
    hangUp,
    { events: [order] },
    client.ConnectionFailed,
  ],
  ["no answer", () => {}, { events: [order] }, client.Timeout],
];

for (const [name, fail, fields, error] of CASES) {
  test(`after ${name}, a save is ${error ? "not " : ""}sent again`, async (t) => {
    let requests = 0;
    const server = createServer((_, response) =>
      requests++ ? response.end("{}") : fail(response),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const saving = new Memory(url, "", { timeout: 2 }).save("ann", fields);
    await (error ? assert.rejects(saving, error) : saving);
    assert.equal(requests, error ? 1 : 2);
  });
}
