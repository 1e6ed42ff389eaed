import { randomUUID } from "node:crypto";
import http from "node:http";
import https from "node:https";

import { errorFrom, ServerError, type Failed } from "./errors.js";
import type { Listener, Request, Transport } from "./transport.js";

const CONNECT_MS = 10_000;
// Less than servers and proxies keep an idle connection, so it does not close as it is reused.
const REUSE_MS = 30_000;

const ROUTES: Record<string, string> = {
  run: "POST /v1/run",
  check: "POST /v1/check",
  calc: "POST /v1/calc",
  "calc.list": "GET /v1/formulas",
  scan: "POST /v1/scan",
  "session.open": "POST /v1/sessions",
  "session.read": "GET /v1/sessions/{session}/files/{path}",
  "session.close": "DELETE /v1/sessions/{session}",
};

function settle(status: number | undefined, body: string, listener: Listener): void {
  try {
    const json: unknown = JSON.parse(body);
    if (status === 200) listener.resolve(json);
    else listener.reject(errorFrom(json as Failed));
  } catch {
    const start = body.slice(0, 100);
    listener.reject(new ServerError(`HTTP ${status ?? 0} did not come from airlock: ${start}`));
  }
}

function boundConnecting(outgoing: http.ClientRequest): void {
  outgoing.on("socket", (socket) => {
    if (!socket.connecting) return;
    const timer = setTimeout(() => outgoing.destroy(new Error("connecting timed out")), CONNECT_MS);
    for (const event of ["connect", "close"]) {
      socket.once(event, () => {
        clearTimeout(timer);
      });
    }
  });
}

/** A shared server. No request is ever sent twice. */
export class HttpTransport implements Transport {
  readonly #url: URL;
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #headers: Record<string, string> = { "Content-Type": "application/json" };
  #closed = false;

  constructor(url: string, token: string | undefined) {
    if (!/^https?:\/\//.test(url)) throw new TypeError(`${url} is not an http:// or https:// URL`);
    this.#url = new URL(url);
    this.#protocol = this.#url.protocol === "https:" ? https : http;
    this.#agent = new this.#protocol.Agent({ keepAlive: true, timeout: REUSE_MS });
    if (token) this.#headers.Authorization = `Bearer ${token.trim()}`;
  }

  start({ method, params, affinity }: Request, listener: Listener): () => void {
    if (this.#closed) throw new ServerError("the client is closed");
    const [verb, route = ""] = (ROUTES[method] ?? "").split(" ");
    const body = verb === "POST" ? JSON.stringify(params) : undefined;
    const path = route.replace(/\{(\w+)\}/g, (_, name: string) =>
      encodeURIComponent(params[name] as string).replaceAll("%2F", "/"),
    );
    const fail = (error: Error) => {
      const message = `no answer from ${this.#url.href}: ${error.message}`;
      listener.reject(new ServerError(message, "Nothing was retried."));
    };
    const outgoing = this.#protocol.request(this.#url, {
      method: verb,
      path: this.#url.pathname.replace(/\/$/, "") + path,
      headers: { ...this.#headers, "Airlock-Affinity": affinity ?? randomUUID() },
      agent: this.#agent,
    });
    boundConnecting(outgoing);
    outgoing.on("error", fail).on("response", (response) => {
      const chunks: Buffer[] = [];
      response.on("error", fail).on("data", (chunk: Buffer) => chunks.push(chunk));
      response.on("end", () => {
        settle(response.statusCode, Buffer.concat(chunks).toString(), listener);
      });
    });
    outgoing.end(body);
    return () => outgoing.destroy();
  }

  close(): Promise<void> {
    this.#closed = true;
    this.#agent.destroy();
    return Promise.resolve();
  }
}
