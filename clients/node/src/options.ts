export type Values = Readonly<Record<string, unknown>>;

/** Host paths; or by name in the sandbox, the bytes or the text. */
export type Files = readonly string[] | Readonly<Record<string, Uint8Array | string>>;

/** Gets the code's positional arguments, then any keyword arguments as one object. */
export type HostTool = (...args: never[]) => unknown;

/** Each at most the server's. A bare number is seconds or bytes. */
export interface Limits {
  timeout?: string | number;
  memory?: string | number;
  cpus?: number;
  processes?: number;
  disk?: string | number;
  max_output?: string | number;
}

export interface CallOptions {
  /** Aborting cancels the run, and the call rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface CheckOptions extends CallOptions {
  /** The code is a model's reply, whose Python blocks count. */
  markdown?: boolean;
}

export interface SessionOptions extends CallOptions {
  vars?: Values;
  files?: Files;
  limits?: Limits;
}

export interface RunOptions extends SessionOptions, CheckOptions {
  /** Functions that the code can call. They run in this process. */
  tools?: Readonly<Record<string, HostTool>>;
  /** The name of a function that ends the run, with its argument as the value. */
  final?: string;
  /** Take the value from this global, not from the last expression. */
  result?: string;
  label?: string;
}

export interface CalcOptions extends CheckOptions {
  code?: string;
  formula?: string;
  vars?: Values;
  explain?: boolean;
}

type Scalar = string | number | boolean;

export interface AirlockOptions {
  /** A shared server. Without it, the client starts a private one. */
  url?: string;
  token?: string;
  /** The program to start. By default AIRLOCK_BIN, or else `airlock` on PATH. */
  binary?: string;
  /** A request that hears nothing for this long is cancelled. The default is 15 minutes. */
  requestTimeoutMs?: number;
  /** Any other is a flag of `airlock serve` in camel case, such as `preload: ["pandas"]`. */
  [flag: string]: Scalar | readonly Scalar[] | Values | undefined;
}
