// Reading the AI SDK's prompt.

import type { LanguageModelMiddleware } from "ai";

export type Params = Parameters<
  NonNullable<LanguageModelMiddleware["transformParams"]>
>[0]["params"];
export type Prompt = Params["prompt"];

export interface Line {
  role: "user" | "assistant";
  content: string;
}

const MAX_LINES = 100;
const MAX_BYTES = 900_000; // Of a request's lines. The server takes 1 MB.
const MAX_TEXT_BYTES = 102_404; // Just past what the server saves, so that a cut text is still skipped.

export function textOf(
  parts: readonly { type: string; text?: string }[],
  separator: string,
): string {
  return parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join(separator);
}

/** Whether the app has to run a tool and call the model again. */
export function needsTool(part: { type: string; providerExecuted?: boolean }): boolean {
  return (
    (part.type === "tool-call" && !part.providerExecuted) || part.type === "tool-approval-request"
  );
}

/** The user's words and the assistant's answers, up to the last message of the user. */
export function linesOf(prompt: Prompt): Line[] {
  const asked = prompt.map((message) => message.role).lastIndexOf("user") + 1;
  return prompt.slice(0, asked).flatMap(({ role, content }) => {
    const isSpoken = role === "user" || (role === "assistant" && !content.some(needsTool));
    return isSpoken ? [{ role, content: textOf(content, "\n") }] : [];
  });
}

/** The messages to save: the user's since the assistant last answered, and the new answer. */
export async function turnOf(lines: Line[], answer: string): Promise<(Line & { id?: string })[]> {
  const start = lines.map((line) => line.role).lastIndexOf("assistant") + 1;
  const turn: Line[] = [...lines.slice(start), { role: "assistant", content: answer }];
  const messages = fitting(turn.filter((line) => line.content.trim()));
  // An exchange that repeats an earlier one is new, unless it follows the same history on the
  // same day: that is a retry, or a request for another answer. With no history to go by, the
  // answer must be the same too.
  const today = new Date().toISOString().slice(0, 10);
  const seed = await digest(lines.slice(0, start), start ? [] : turn, today);
  const identified = messages.map(async (line, position) => {
    return { ...line, id: await digest(seed, position, line.content) };
  });
  return Promise.all(identified);
}

async function digest(...parts: unknown[]): Promise<string> {
  const hash = await crypto.subtle.digest(
    "SHA-256",
    new TextEncoder().encode(JSON.stringify(parts)),
  );
  return btoa(String.fromCharCode(...new Uint8Array(hash)));
}

/** The latest lines that fit in one request. */
export function fitting(lines: Line[]): Line[] {
  const [encoder, decoder, kept] = [new TextEncoder(), new TextDecoder(), [] as Line[]];
  let size = 0;
  for (const line of lines.slice(-MAX_LINES).reverse()) {
    const content = decoder.decode(encoder.encode(line.content).subarray(0, MAX_TEXT_BYTES));
    size += encoder.encode(JSON.stringify(content)).length;
    if (size > MAX_BYTES) break;
    kept.unshift({ role: line.role, content });
  }
  return kept;
}

/** The prompt with the context after its opening system messages. */
export function withContext(prompt: Prompt, context: string): Prompt {
  const others = prompt.findIndex((message) => message.role !== "system");
  const count = others < 0 ? prompt.length : others;
  // A message of its own, so that a provider's cache mark on the app's prompt keeps working.
  return [...prompt.slice(0, count), { role: "system", content: context }, ...prompt.slice(count)];
}
