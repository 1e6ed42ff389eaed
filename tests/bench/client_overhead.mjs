// Prints the median milliseconds of a session step: by hand, and through the client.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { Airlock } from "airlock-client";

const [rounds, pauseMs] = process.argv.slice(2).map(Number);
const server = spawn(process.env.AIRLOCK_BIN, ["serve"]);
const lineFor = (method, params) => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }) + "\n";

function byHand(line) {
  server.stdin.write(line);
  return once(server.stdout, "data");
}

const opened = JSON.parse(await byHand(lineFor("session.open", {}))).result;
const step = lineFor("run", { code: "1 + 1", ...opened });
const airlock = new Airlock();
const session = await airlock.session();

const sides = [() => byHand(step), () => session.run("1 + 1")];
const times = sides.map(() => []);
for (let round = 0; round < rounds; round++) {
  for (const [index, side] of sides.entries()) {
    await sleep(pauseMs);
    const start = performance.now();
    await side();
    times[index].push(performance.now() - start);
  }
}
console.log(JSON.stringify(times.map((all) => all.sort((a, b) => a - b)[rounds >> 1])));
server.stdin.end();
await airlock.close();
