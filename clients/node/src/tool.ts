import { Session, type Airlock } from "./client.js";
import type { RunOptions } from "./options.js";
import { describe, type RunResult, type Status } from "./results.js";

export interface PythonTool {
  id: string;
  name: string;
  description: string;
  /** JSON Schema. */
  inputSchema: {
    type: "object";
    properties: { code: { type: "string"; description: string } };
    required: string[];
    additionalProperties: false;
  };
  execute: (
    input: { code: string },
    context?: { abortSignal?: AbortSignal | undefined },
  ) => Promise<{ status: Status; output: string }>;
}

/**
 * A tool definition for agent frameworks. The model gets a short report; `onResult` gets the whole
 * result, with the bytes of its files.
 */
export function pythonTool(
  runner: Airlock | Session,
  { onResult, ...options }: RunOptions & { onResult?: (result: RunResult) => unknown } = {},
): PythonTool {
  const functions = Object.keys(options.tools ?? {}).join(", ");
  const description = [
    "Runs Python in a sandbox, and returns what it prints and the value of its last expression.",
    runner instanceof Session
      ? "Variables, imports and files last from one call to the next."
      : "Each call starts afresh.",
    "Files that it writes in the working folder go to the user.",
    functions && `These functions are defined already: ${functions}.`,
  ];
  return {
    id: "run_python",
    name: "run_python",
    description: description.join(" ").trimEnd(),
    inputSchema: {
      type: "object",
      properties: { code: { type: "string", description: "Python source." } },
      required: ["code"],
      additionalProperties: false,
    },
    async execute({ code }, context) {
      const signal = context?.abortSignal ?? options.signal;
      const result = await runner.run(code, { ...options, signal });
      await onResult?.(result);
      return { status: result.status, output: describe(result) };
    },
  };
}
