/// <reference lib="esnext.disposable" preserve="true" />
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { caller, type Call } from "./call.js";
import { ServerError, UnknownSession } from "./errors.js";
import { HttpTransport } from "./http.js";
import type {
  AirlockOptions,
  CalcOptions,
  CallOptions,
  CheckOptions,
  Files,
  RunOptions,
  SessionOptions,
} from "./options.js";
import {
  Artifact,
  type ArtifactJson,
  type CalcResult,
  type CheckResult,
  type RunResult,
  type ScanResult,
} from "./results.js";
import { StdioTransport } from "./stdio.js";
import type { Request, Transport } from "./transport.js";

const DEFAULT_TIMEOUT_MS = 900_000;

/** Reads at once, so that a session's runs are sent in the order of their calls. */
function encodeFiles(files: Files | undefined) {
  const entries: [string, Uint8Array | string][] = Array.isArray(files)
    ? files.map((path: string) => [basename(path), readFileSync(path)])
    : Object.entries(files ?? {});
  const encoded = entries.map(([path, contents]) => ({
    path,
    base64: Buffer.from(contents).toString("base64"),
  }));
  return files && encoded;
}

async function callForArtifacts<T>(call: Call, request: Request, options: RunOptions): Promise<T> {
  const json = await call<T & { artifacts: ArtifactJson[] }>(request, options);
  return { ...json, artifacts: json.artifacts.map((artifact) => new Artifact(artifact)) };
}

function runRequest(code: string, options: RunOptions, session?: string): Request {
  const { vars, limits, result, markdown, label, final } = options;
  const names: unknown[] = Object.keys(options.tools ?? {}).filter((name) => name !== final);
  if (final) names.push({ name: final, final: true });
  const files = encodeFiles(options.files);
  const tools = names.length > 0 ? names : undefined;
  const params = { code, session, vars, files, tools, limits, result, markdown, label };
  return { method: "run", params };
}

/** A connection to a server. Any number of calls may be in flight. */
export class Airlock {
  readonly #transport: Transport;
  readonly #call: Call;

  constructor({ url, token, binary, requestTimeoutMs, ...flags }: AirlockOptions = {}) {
    const isPrivate = binary !== undefined || Object.values(flags).some((v) => v !== undefined);
    if (url ? isPrivate : token) {
      throw new TypeError("give either `url` and `token`, or options for a private server");
    }
    this.#transport = url ? new HttpTransport(url, token) : new StdioTransport(binary, flags);
    this.#call = caller(this.#transport, requestTimeoutMs ?? DEFAULT_TIMEOUT_MS);
  }

  /** Gates the code, runs it in a fresh sandbox and scans what it wrote. */
  async run(code: string, options: RunOptions = {}): Promise<RunResult> {
    return callForArtifacts(this.#call, runRequest(code, options), options);
  }

  /** The gate alone. A pass does not make a bare exec() safe. */
  check(code: string, options: CheckOptions = {}): Promise<CheckResult> {
    return this.#call({ method: "check", params: { code, markdown: options.markdown } }, options);
  }

  /** Evaluates code, or the library's `formula`, with no sandbox. */
  calc(what: string | CalcOptions, options: CalcOptions = {}): Promise<CalcResult> {
    const given = typeof what === "string" ? { code: what } : what;
    const { signal, ...params } = { ...options, ...given };
    return this.#call({ method: "calc", params }, { signal });
  }

  async formulas(options: CallOptions = {}): Promise<Record<string, unknown>[]> {
    const request = { method: "calc.list", params: {} };
    return (await this.#call<{ formulas: Record<string, unknown>[] }>(request, options)).formulas;
  }

  async scan(files: Files, options: CallOptions = {}): Promise<ScanResult> {
    const request = { method: "scan", params: { files: encodeFiles(files) } };
    return callForArtifacts(this.#call, request, options);
  }

  /** Opens a sandbox that keeps its globals and files between runs. */
  async session(options: SessionOptions = {}): Promise<Session> {
    const affinity = randomUUID();
    const call: Call = (request, given) => this.#call({ ...request, affinity }, given);
    const { vars, files, limits } = options;
    const request = { method: "session.open", params: { vars, files: encodeFiles(files), limits } };
    return new Session((await call<{ session: string }>(request, options)).session, call);
  }

  /** Cancels what is in flight. A private server has exited when this resolves. */
  close(): Promise<void> {
    return this.#transport.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** From Airlock.session(). Its runs take turns. */
export class Session {
  readonly id: string;
  readonly #call: Call;

  constructor(id: string, call: Call) {
    this.id = id;
    this.#call = call;
  }

  /** As Airlock.run. The result lists only the files that this run changed. */
  async run(code: string, options: RunOptions = {}): Promise<RunResult> {
    return callForArtifacts(this.#call, runRequest(code, options, this.id), options);
  }

  async read(path: string, options: CallOptions = {}): Promise<Artifact> {
    const request = { method: "session.read", params: { session: this.id, path } };
    return new Artifact(await this.#call(request, options));
  }

  /** Does nothing if the session or its server is gone already. */
  async close(): Promise<void> {
    try {
      await this.#call({ method: "session.close", params: { session: this.id } }, {});
    } catch (error) {
      if (!(error instanceof UnknownSession || error instanceof ServerError)) throw error;
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
