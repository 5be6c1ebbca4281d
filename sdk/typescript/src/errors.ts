export class LongMemoryError extends Error {
  override name = this.constructor.name;
  /** The model's answer, if the middleware got one and couldn't save it. */
  reply?: unknown;
}

/** No answer came. */
export class ConnectionFailed extends LongMemoryError {}

/** No answer came in time. */
export class Timeout extends ConnectionFailed {}

/** The server answered with an error. */
export class APIError extends LongMemoryError {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly requestId: string | null,
  ) {
    super(message);
  }
}

export class BadRequest extends APIError {}
export class Unauthorized extends APIError {}
export class Forbidden extends APIError {}
export class NotFound extends APIError {}
export class Conflict extends APIError {}
export class TooLarge extends APIError {}
export class RateLimited extends APIError {}
export class ServerError extends APIError {}

const BY_STATUS: Record<number, typeof APIError> = {
  400: BadRequest,
  401: Unauthorized,
  403: Forbidden,
  404: NotFound,
  409: Conflict,
  413: TooLarge,
  429: RateLimited,
};

/** `body` is the parsed answer, or its text if that is no JSON, as a proxy's page is not. */
export function errorFor(response: Response, body: any): APIError {
  const { status, headers } = response;
  const kind = status >= 500 ? ServerError : (BY_STATUS[status] ?? APIError);
  const code = body?.error?.code ?? body?.error?.error_code ?? "unexpected_answer";
  const message =
    body?.error?.message ?? `Not LongMemory's answer: ${JSON.stringify(body ?? "").slice(0, 200)}`;
  return new kind(status, code, message, headers.get("request-id"));
}
