// Written by `rummysim ship`. It needs only bot.wasm, which has the rules and the bot.

export const about = ABOUT;

export class BotError extends Error {
  name = "BotError";
}

// The name is worked out as the program runs, so that a bundler for browsers passes over it.
const fromNode = (name) => import(/* webpackIgnore: true */ /* @vite-ignore */ ["node", name].join(":"));
const isNode = Boolean(globalThis.process?.versions?.node);
let usual;

async function compile(source) {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string" && !(source instanceof URL)) return WebAssembly.compile(source);
  if (isNode && !/^https?:/.test(source)) return WebAssembly.compile((await fromNode("fs")).readFileSync(source));
  const response = await fetch(source);
  if (!response.ok) throw new BotError(`Cannot load ${source}: status ${response.status}.`);
  return WebAssembly.compile(await response.arrayBuffer());
}

export async function load(source) {
  if (!source && !import.meta.url) throw new BotError("This bundle cannot find bot.wasm. Give load() its URL or its bytes.");
  const module = source ? await compile(source) : (usual ??= await compile(new URL("./bot.wasm", import.meta.url)));
  const { exports } = await WebAssembly.instantiate(module);
  const memory = new Uint8Array(exports.memory.buffer);
  const textAt = (start) => new TextDecoder().decode(memory.subarray(start, memory.indexOf(0, start)));

  function send(message) {
    let line;
    try {
      line = new TextEncoder().encode(typeof message === "string" ? (JSON.parse(message), message) : JSON.stringify(message));
    } catch (error) {
      throw new BotError(`That is not a message in JSON: ${error.message.split("\n")[0]}`);
    }
    memory.set(line.subarray(0, exports.input_size()), exports.input());
    const answer = exports.answer(line.length, Math.random() * 2 ** 31);
    if (answer < 0) throw new BotError(textAt(exports.error()));
    return textAt(answer) || null;
  }
  return { send };
}

// `node bot.mjs` speaks the protocol on standard input and output, as `rummysim serve` does.
async function serve() {
  const [fs, readline, url] = await Promise.all(["fs", "readline", "url"].map(fromNode));
  const isMain = fs.existsSync(process.argv[1] ?? "") && url.pathToFileURL(fs.realpathSync(process.argv[1])).href === import.meta.url;
  if (!isMain || !import.meta.url.endsWith("/bot.mjs")) return;
  const bot = await load();
  for await (const line of readline.createInterface({ input: process.stdin })) {
    try {
      const move = line.trim() && bot.send(line.trim());
      if (move) console.log(move);
    } catch (error) {
      process.exitCode = 1;
      console[/"type"\s*:\s*"(game|hand_end)"/i.test(line) ? "error" : "log"](`error: ${error.message}`);
    }
  }
}
if (isNode && import.meta.url) serve();
