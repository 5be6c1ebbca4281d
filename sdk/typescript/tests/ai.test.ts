import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { test } from "node:test";

import * as ai from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { ConnectionFailed, Memory } from "longmemory-client";
import { type MiddlewareOptions, memoryMiddleware } from "longmemory-client/ai";
import { listMemories } from "longmemory-client/api";

const SYSTEM = "You are a careful assistant.";
const FACT = "I am allergic to shellfish.";
const QUESTION = "Is there any food that I am allergic to?";
const ANSWER = "Very well then.";

/** Fails once in a way that the SDK retries, then calls a tool, then answers. */
function mockModel() {
  const usage: any = { inputTokens: {}, outputTokens: {} };
  const call = { type: "tool-call", toolCallId: "1", toolName: "look", input: "{}" } as const;
  const busy = { message: "Busy", url: "", requestBodyValues: {}, statusCode: 429 };
  const prompts: string[] = [];
  function step(prompt: unknown) {
    const count = prompts.push(JSON.stringify(prompt));
    if (count === 1)
      throw new ai.APICallError({ ...busy, responseHeaders: { "retry-after-ms": "1" } });
    const finishReason = { unified: count === 2 ? "tool-calls" : "stop", raw: undefined } as const;
    return {
      calls: count === 2 ? [call] : [],
      text: count === 2 ? "Let me look." : ANSWER,
      finishReason,
    };
  }
  const model = new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const { calls, text, finishReason } = step(prompt);
      return { content: [{ type: "text", text }, ...calls], finishReason, usage, warnings: [] };
    },
    async doStream({ prompt }) {
      const { calls, text, finishReason } = step(prompt);
      const deltas = [...text].map((delta) => ({ type: "text-delta", id: "t", delta }));
      const said = [{ type: "text-start", id: "t" }, ...deltas, { type: "text-end", id: "t" }];
      const chunks: any[] = [...said, ...calls, { type: "finish", finishReason, usage }];
      return { stream: ai.simulateReadableStream({ chunks }) };
    },
  });
  return { model, prompts };
}

type Send = (options: any) => { text: PromiseLike<string> } | Promise<{ text: string }>;

async function talk(send: Send, memory: Memory, options: MiddlewareOptions, prompt: unknown) {
  const { model, prompts } = mockModel();
  const result = await send({
    model: ai.wrapLanguageModel({ model, middleware: memoryMiddleware(memory, options) }),
    tools: { look: ai.tool({ inputSchema: ai.jsonSchema({}), execute: async () => "nothing" }) },
    stopWhen: ai.stepCountIs(3),
    system: SYSTEM,
    prompt,
  });
  assert.equal(await result.text, ANSWER);
  return prompts;
}

for (const [userId, send] of Object.entries({ generate: ai.generateText, stream: ai.streamText })) {
  test(`${userId}: a fact reaches the next conversation once, through a retry and a tool`, async (t) => {
    const memory = new Memory();
    await talk(send, memory, { userId, conversationId: "first" }, FACT);
    const [search, save] = [t.mock.method(memory, "search"), t.mock.method(memory, "save")];
    const prompts = await talk(send, memory, { userId, conversationId: "second" }, QUESTION);

    assert.deepEqual([search.mock.callCount(), save.mock.callCount(), prompts.length], [1, 1, 3]);
    for (const prompt of prompts) {
      assert.equal(prompt.split(FACT).length, 2);
      assert.ok(prompt.indexOf(SYSTEM) < prompt.indexOf(FACT));
    }
    const { data } = await memory.call(listMemories, { query: { user_id: userId } });
    const saved = data.reverse().map((each) => [each.conversation_id, each.text]);
    assert.deepEqual(saved, [
      ["first", FACT],
      ["first", ANSWER],
      ["second", QUESTION],
      ["second", ANSWER],
    ]);
    assert.ok(
      !(await talk(send, memory, { userId: `not ${userId}` }, QUESTION)).join().includes(FACT),
    );
  });
}

test("an exchange that is repeated later in a chat is saved, and a retried one is not", async () => {
  const [memory, userId, messages] = [new Memory(), "repeats", [] as ai.ModelMessage[]];
  for (const content of ["yes", FACT, "yes"]) {
    messages.push({ role: "user", content });
    for (const _ of ["first try", "retry"])
      await talk(ai.generateText, memory, { userId }, messages);
    messages.push({ role: "assistant", content: ANSWER });
  }
  const { data } = await memory.call(listMemories, { query: { user_id: userId } });
  assert.deepEqual(
    data.map((each) => each.text),
    [ANSWER, "yes", ANSWER, FACT, ANSWER, "yes"],
  );
});

test("a server that is down throws, unless told to go on without", async (t) => {
  const closed = createServer().listen(0, "127.0.0.1");
  await once(closed, "listening");
  const down = new Memory(`http://127.0.0.1:${(closed.address() as AddressInfo).port}`, "", {
    retries: 0,
  });
  await once(closed.close(), "close");
  await assert.rejects(talk(ai.generateText, down, { userId: "ann" }, FACT), ConnectionFailed);
  const warn = t.mock.method(console, "warn", () => {});
  await talk(ai.generateText, down, { userId: "ann", failOpen: true }, FACT);
  assert.equal(warn.mock.callCount(), 2);
});
