export { Airlock, Session } from "./client.js";
export type * from "./options.js";
export { AirlockError, ServerError, UnknownSession } from "./errors.js";
export { Artifact, describe } from "./results.js";
export type * from "./results.js";
export { pythonTool, type PythonTool } from "./tool.js";
