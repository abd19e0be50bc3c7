// Loads the shipped bot in a folder, sends it the lines of a file, and prints the times as JSON.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, file] = process.argv.slice(2), messages = readFileSync(file, "utf8").trim().split("\n").map((line) => JSON.parse(line));
const began = performance.now();
const bot = await (await import(pathToFileURL(`${folder}/bot.mjs`))).load();
const load = performance.now() - began, moves = [];
for (const message of messages) {
  const asked = performance.now();
  if (bot.send(message)) moves.push(performance.now() - asked);
}
console.log(JSON.stringify({ load, moves }));
