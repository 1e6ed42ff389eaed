// Gives a Mastra agent a Python tool. This calls the tool directly, so it needs no model.
import { createTool } from "@mastra/core/tools";
import { Airlock, pythonTool } from "airlock-client";

const airlock = new Airlock();
const session = await airlock.session({ vars: { glucose: [5.1, 5.6, 7.3] } });
const runPython = createTool(pythonTool(session));

// With a model: new Agent({ name, instructions, model, tools: { runPython } })
console.log(await runPython.execute({ code: "import statistics\nstatistics.median(glucose)" }, {}));

await airlock.close();
