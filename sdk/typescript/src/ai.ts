// Middleware for the Vercel AI SDK: one search when a turn begins, and one save when it ends.

import type { LanguageModelMiddleware } from "ai";

import { type Prompt, fitting, linesOf, needsTool, textOf, turnOf, withContext } from "./chats.js";
import { ConnectionFailed, LongMemoryError, RateLimited, ServerError } from "./errors.js";
import type { Memory, SearchFields } from "./memory.js";

const MAX_OPEN_TURNS = 100; // One that is dropped is searched again if it goes on.
const OUTAGES = [ConnectionFailed, RateLimited, ServerError];

export interface MiddlewareOptions {
  userId: string;
  conversationId?: string;
  /** More fields for each search, such as `token_budget`. */
  search?: SearchFields;
  /** Go on without memory while the server is down. */
  failOpen?: boolean;
}

export function memoryMiddleware(
  memory: Memory,
  options: MiddlewareOptions,
): LanguageModelMiddleware {
  const { userId, conversationId, search, failOpen } = options;
  if (!userId) throw new TypeError("Memory needs a userId.");
  // Contexts: of turns that wait for a tool, by their lines, and of prompts that may be retried.
  const open = new Map<string, string>();
  const tried = new WeakMap<Prompt, string>();

  function tolerateOutage(error: unknown): undefined {
    if (!failOpen || !OUTAGES.some((kind) => error instanceof kind)) throw error;
    console.warn(`Going on without memory. ${error}`);
  }

  async function begin(prompt: Prompt): Promise<string> {
    const lines = linesOf(prompt);
    const key = JSON.stringify(lines);
    let context = tried.get(prompt) ?? (prompt.at(-1)?.role === "user" ? undefined : open.get(key));
    if (context === undefined) {
      const asked = lines.length ? { messages: fitting(lines) } : "";
      context = (await memory.search(userId, asked, search).catch(tolerateOutage))?.context ?? "";
    }
    tried.set(prompt, context);
    open.set(key, context);
    if (open.size > MAX_OPEN_TURNS) open.delete(open.keys().next().value!);
    return context;
  }

  async function end(prompt: Prompt, answer: string): Promise<void> {
    const lines = linesOf(prompt);
    open.delete(JSON.stringify(lines));
    const messages = await turnOf(lines, answer);
    if (!messages.length) return;
    await memory.save(userId, { messages, conversation_id: conversationId }).catch(tolerateOutage);
  }

  return {
    specificationVersion: "v3",

    async transformParams({ params }) {
      const context = await begin(params.prompt);
      return context ? { ...params, prompt: withContext(params.prompt, context) } : params;
    },

    async wrapGenerate({ doGenerate, params }) {
      const reply = await doGenerate();
      if (reply.content.some(needsTool) || reply.finishReason.unified === "error") return reply;
      await end(params.prompt, textOf(reply.content, "")).catch((error) => {
        throw error instanceof LongMemoryError ? Object.assign(error, { reply }) : error;
      });
      return reply;
    },

    async wrapStream({ doStream, params }) {
      const { stream, ...rest } = await doStream();
      let [answer, isFinal] = ["", true];
      type Part = typeof stream extends ReadableStream<infer Part> ? Part : never;
      const observer = new TransformStream<Part, Part>({
        async transform(part, output) {
          if (part.type === "text-delta") answer += part.delta;
          if (needsTool(part) || part.type === "error") isFinal = false;
          if (part.type === "finish" && isFinal) {
            await end(params.prompt, answer).catch((error) =>
              output.enqueue({ type: "error", error }),
            );
          }
          output.enqueue(part);
        },
      });
      return { ...rest, stream: stream.pipeThrough(observer) };
    },
  };
}
