// Which failed calls are sent again, and when.

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 10_000;
const READS_BY_POST = ["/v1/search", "/v1/recall", "/v1/events/search"];
// After these, the server has certainly done nothing.
const NOT_SENT = ["ECONNREFUSED", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
const REFUSED = [429, 503];
// After these, it may have.
const GATEWAY_FAILED = [502, 504];

export interface Outcome {
  request: Request;
  response?: Response;
  error?: any;
}

/** Whether sending it again is harmless even if the server has carried it out. */
function isRepeatable({ method, url }: Request, body: any): boolean {
  const isTo = (route: string) => method === "POST" && new URL(url).pathname.endsWith(route);
  if (method === "GET" || READS_BY_POST.some(isTo)) return true;
  if (!isTo("/v1/memories") && !isTo("/v1/events")) return false;
  // A second copy would reinforce a preference, and count an event that has no id twice.
  const events = [body?.events ?? [], body?.episodes ?? []].flat();
  return !body?.preferences?.length && events.every((event) => event?.id);
}

/** Milliseconds to wait, or undefined if this failure is final. */
export function pauseBeforeRetry(outcome: Outcome, body: unknown, attempt: number) {
  const { request, response, error } = outcome;
  const isSafe = response
    ? REFUSED.includes(response.status) ||
      (GATEWAY_FAILED.includes(response.status) && isRepeatable(request, body))
    : NOT_SENT.includes(error?.cause?.code) || isRepeatable(request, body);
  if (!isSafe) return undefined;
  const asked = 1000 * Number.parseInt(response?.headers.get("Retry-After") ?? "");
  if (asked >= 0) return asked <= LONGEST_PAUSE_MS ? asked : undefined;
  return Math.min(FIRST_PAUSE_MS * 2 ** attempt, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
}
