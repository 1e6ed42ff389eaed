import { ServerError } from "./errors.js";
import type { RunOptions } from "./options.js";
import type { Request, ToolCall, Transport } from "./transport.js";

export type Call = <T>(request: Request, options: RunOptions) => Promise<T>;

function invoke(tools: RunOptions["tools"], { name, args, kwargs }: ToolCall): unknown {
  const tool = tools?.[name] as (...given: unknown[]) => unknown;
  return Object.keys(kwargs).length > 0 ? tool(...args, kwargs) : tool(...args);
}

/** Makes requests that end in a result, an error, an abort or a timeout, and never hang. */
export function caller(transport: Transport, timeoutMs: number): Call {
  return async <T>(request: Request, { signal, tools }: RunOptions) => {
    signal?.throwIfAborted();
    let timer: NodeJS.Timeout | undefined;
    let abort = (): void => undefined;
    let settled = false;
    try {
      return await new Promise<T>((resolve, reject) => {
        const giveUp = (reason: Error) => {
          cancel();
          reject(reason);
        };
        const startTimer = () => {
          if (settled || timeoutMs >= 2 ** 31) return;
          timer = setTimeout(() => {
            const hint = "The request was cancelled. `requestTimeoutMs` sets this time.";
            giveUp(new ServerError(`the server did not answer within ${timeoutMs} ms`, hint));
          }, timeoutMs).unref();
        };
        const cancel = transport.start(request, {
          resolve,
          reject,
          async callTool(call) {
            clearTimeout(timer);
            try {
              return await invoke(tools, call);
            } finally {
              startTimer();
            }
          },
        });
        abort = () => {
          giveUp(signal?.reason as Error);
        };
        signal?.addEventListener("abort", abort);
        startTimer();
      });
    } finally {
      settled = true;
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  };
}
