// An app's first moves with a shipped bot. Run `rummysim ship hard --out hard` in this folder, and then `node app.mjs`.
import { load } from "./hard/bot.mjs";

const bot = await load();
bot.send({ type: "game", rules: { hand_size: 3 }, players: 2, seat: 1 });
const hand = { type: "move", dealer: 1, upcard: "2c", hand: ["7h", "8h", "Kd"], moves: ["draw stock", "discard 9h"] };
console.log(bot.send(hand)); // draw discard

hand.hand.push("9h");
hand.moves.push("draw discard");
console.log(bot.send(hand)); // meld 7h 8h 9h
