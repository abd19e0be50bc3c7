// An app's first moves with a shipped bot. Run `rummysim ship hard --out hard` in this folder, and then `node app.mjs`.
import { load } from "./hard/bot.mjs";

const bot = await load();
bot.send({ type: "game", rules: { hand_size: 3 }, players: 2, seat: 1 });
const ask = (hand, moves) => bot.send({ type: "move", dealer: 1, upcard: "2c", hand, moves });

console.log(ask(["7h", "8h", "Kd"], "draw stock; discard 9h")); // draw discard
console.log(ask(["7h", "8h", "9h", "Kd"], "draw stock; discard 9h; draw discard")); // meld 7h 8h 9h
