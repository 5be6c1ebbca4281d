import { ConnectionFailed, Timeout, errorFor } from "./errors.js";
import { type Client, createClient } from "./generated/client/index.js";
import { save, search } from "./generated/sdk.gen.js";
import type {
  SaveRequest,
  SaveResult,
  SearchRequest,
  SearchResult,
} from "./generated/types.gen.js";
import { type Outcome, pauseBeforeRetry } from "./retries.js";

export type SaveFields = Omit<SaveRequest, "user_id" | "owner_id">;
export type SearchFields = Omit<SearchRequest, "user_id" | "owner_id" | "query">;

export interface MemoryOptions {
  /** Seconds for each attempt. Default 30. */
  timeout?: number;
  /** Default 2. */
  retries?: number;
}

type Operation = (options: any) => Promise<{ data?: unknown }>;
type Answer<F extends Operation> = NonNullable<Awaited<ReturnType<F>>["data"]>;

const variables = globalThis.process?.env ?? {};

/** A LongMemory server. `url` and `apiKey` default to LONGMEMORY_URL and LONGMEMORY_KEY. */
export class Memory {
  readonly url: string;
  readonly #client: Client;
  readonly #timeout: number;
  readonly #retries: number;

  constructor(url?: string, apiKey = variables.LONGMEMORY_KEY, options: MemoryOptions = {}) {
    this.url = url || variables.LONGMEMORY_URL || "http://127.0.0.1:8080";
    if (!/^https?:\/\//i.test(this.url)) {
      throw new TypeError(`The server's URL must start with http:// or https://, not ${this.url}.`);
    }
    this.#client = createClient({ baseUrl: this.url, auth: apiKey, parseAs: "json" });
    this.#timeout = options.timeout ?? 30;
    this.#retries = options.retries ?? 2;
  }

  /** Save the route's fields, or just a list of memories. */
  save(
    userId: string,
    fields: SaveFields | NonNullable<SaveFields["memories"]>,
  ): Promise<SaveResult> {
    const body = Array.isArray(fields) ? { memories: fields } : fields;
    return this.call(save, { body: { ...body, user_id: userId } });
  }

  /** In place of a query, give `{ messages }`. With a null user, only shared content is searched. */
  search(
    userId: string | null,
    query: string | SearchFields,
    fields?: SearchFields,
  ): Promise<SearchResult> {
    const asked = typeof query === "string" ? { query } : query;
    return this.call(search, { body: { ...fields, ...asked, user_id: userId ?? undefined } });
  }

  /** Call any function of `longmemory-client/api`, with the timeout, retries and typed errors. */
  async call<F extends Operation>(operation: F, ...[options]: Parameters<F>): Promise<Answer<F>> {
    for (const [name, value] of Object.entries(options?.path ?? {})) {
      // The URL would name another route.
      if (!value || value === "." || value === "..")
        throw new TypeError(`${name} must not be "${value}".`);
    }
    for (let attempt = 0; ; attempt++) {
      const timeout = AbortSignal.timeout(Math.ceil(this.#timeout * 1000));
      const signal = options?.signal ? AbortSignal.any([options.signal, timeout]) : timeout;
      const outcome = await this.#send(operation, { ...options, signal });
      if (outcome.response?.ok) return outcome.data as Answer<F>;
      options?.signal?.throwIfAborted();
      const pause = pauseBeforeRetry(outcome, options?.body, attempt);
      if (pause === undefined || attempt >= this.#retries) throw this.#errorOf(outcome);
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }

  async #send(operation: Operation, options: object): Promise<Outcome & { data?: unknown }> {
    let request: Request | undefined;
    const send = (sent: Request) => fetch((request = sent));
    try {
      return (await operation({
        ...options,
        client: this.#client,
        fetch: send,
        throwOnError: false,
      })) as Outcome;
    } catch (error) {
      if (!request) throw error;
      return { request, error }; // The answer's body broke off.
    }
  }

  #errorOf({ response, error: cause }: Outcome): Error {
    if (response) return errorFor(response, cause);
    if (cause?.name === "TimeoutError") {
      return new Timeout(`LongMemory at ${this.url} didn't answer in time.`, { cause });
    }
    const reason = cause?.cause?.message || cause?.message;
    return new ConnectionFailed(`Can't reach LongMemory at ${this.url}: ${reason}`, { cause });
  }
}
