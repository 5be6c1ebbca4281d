// Save, upload, search and edit a store through the generated client: `journey URL KEY`.

import * as api from "./generated/typescript";
import { client } from "./generated/typescript/client.gen";

client.setConfig({ baseUrl: process.argv[2], auth: process.argv[3] });
const throwOnError = true;

async function main() {
  const memories = ["Allergic to shellfish.", { text: "Bakes bread.", topic: "work" }];
  await api.save({ body: { user_id: "ann", memories }, throwOnError });

  const menu = new File(["Dinner menu: vegetable biryani."], "menu.txt");
  await api.uploadDocuments({ body: { file: [menu] }, throwOnError });

  const store = await api.createStore({ body: { name: "Customers" }, throwOnError });
  const path = { memory_store_id: store.data.id };
  const first = { path: "/lee.md", content: "Lee has dinner at six." };
  const note = await api.createNote({ path, body: first, throwOnError });
  const change = { content: "Lee has dinner at eight." };
  await api.updateNote({ path: { ...path, memory_id: note.data.id }, body: change, throwOnError });

  const question = { user_id: "ann", query: "dinner menu", memory_store_ids: [store.data.id] };
  console.log((await api.search({ body: question, throwOnError })).data.context);
  const missing = await api.getStore({ path: { memory_store_id: "memstore_" + "0".repeat(32) } });
  console.log(missing.error?.error.type);
}

main();
