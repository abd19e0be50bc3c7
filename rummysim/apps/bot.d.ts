// Written by `rummysim ship`. The page "Bots in any language" of rummysim's manual says what each key means.

/** A rank and a suit, such as "Td", or "Jk" for a joker. */
export type Card = string;
/** Such as "draw stock", "meld 3s 4s 5s" or "discard Kd". */
export type Move = string;
export type Rules = Record<string, string | number | boolean | null>;

/** Starts a game. A rule that it leaves out is as the bot was shipped. */
export interface GameMessage {
  type: "game";
  /** House rules, or the name of a preset, which replaces all rules. */
  rules?: Rules | string;
  players?: number;
  seat?: number;
  /** Decides the bot's random numbers. Without it, each game has its own. */
  seed?: number;
}

interface AboutAHand {
  seat?: number;
  scores?: number[];
  hand_number?: number;
  /** Needed in Indian rummy. */
  cut?: Card;
  penalties?: number[];
  [key: string]: unknown;
}

interface HandSoFar extends AboutAHand {
  dealer: number;
  upcard: Card;
  /** All of this hand's moves. The bot's own draws from the stock name their card, as in "draw stock 4c". */
  moves: Move[] | string;
}

/** Asks for one move. */
export interface MoveMessage extends HandSoFar {
  type: "move";
  hand: Card[];
}

/** Asks for one move in a position without a past. Bots that read the history play worse. */
export interface SnapshotMessage extends AboutAHand {
  type: "move";
  hand: Card[];
  discards: Card[];
  hand_sizes: number[];
  table?: Card[][];
  known?: Card[][];
  drawn?: Card | null;
  legal?: Move[];
}

/** Tells a bot with hooks how a hand ended. */
export interface HandEndMessage extends HandSoFar {
  type: "hand_end";
  hands: Card[][];
}

export type Message = GameMessage | MoveMessage | SnapshotMessage | HandEndMessage | { type: "result"; [key: string]: unknown };

export interface Bot {
  /** Returns the move that a `move` message asks for, and null for any other message. Throws a `BotError`. */
  send(message: MoveMessage | SnapshotMessage): Move;
  send(message: Message | string): Move | null;
}

/** A message cannot be used, or the bot has failed. The next game works as usual. */
export class BotError extends Error {}

/** What was shipped. */
export const about: { name: string; parameters: Record<string, string | number | boolean>; rules: Rules; rummysim: string };

/** Returns a bot for one seat. By default its code is read from the bot.wasm beside this module. */
export function load(source?: string | URL | BufferSource | WebAssembly.Module): Promise<Bot>;
