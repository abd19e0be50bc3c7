// A game against bots. WebAssembly holds the rules, the cards and the bots: this only passes on what it reports.

class PageGame {
  static async load(base64) {
    const { instance } = await WebAssembly.instantiate(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)));
    return Object.assign(new PageGame(), { exports: instance.exports });
  }

  call(kernel, ...numbers) {
    const memory = new Uint8Array(this.exports.memory.buffer), address = this.exports[kernel](...numbers);
    const textAt = (start) => new TextDecoder().decode(memory.subarray(start, memory.indexOf(0, start)));
    if (address < 0) throw new Error(textAt(this.exports.error()));
    return JSON.parse(textAt(address));
  }

  // The seed is text, as it may have more digits than a number.
  start(seed) {
    this.exports.start(Number(BigInt(seed) >> 32n), Number(BigInt(seed) & 0xffffffffn));
    Object.assign(this, { seed, chosen: [], hands: [] });
    this.take("deal_next");
  }

  // The bots play alike each time, so the seed and the person's choices are the whole game.
  restore(seed, chosen) {
    this.start(seed);
    for (const choice of chosen) {
      while (!this.waits) this.goOn();
      this.choose(choice);
    }
  }

  take(kernel, ...numbers) {
    const seat = this.now?.mover, now = (this.now = this.call(kernel, ...numbers)), shuffled = namesIn(now.shuffled);
    if (kernel === "deal_next") this.hands.push({ dealer: now.dealer, deck: shuffled, restocks: [], steps: [] });
    else if (shuffled.length) this.hand.restocks.push(shuffled);
    if (now.moves.length) this.hand.steps.push({ seat, moves: now.moves, restocked: shuffled.length > 0 });
    Object.assign(this.hand, { ending: now.ending, scores: now.scores });
    this.choices = Array.from({ length: now.choices }, (_, number) => {
      const choice = this.call("choice", number), [verb, ...words] = choice.text.split(" ");
      const meld = ["layoff", "swap"].includes(verb) ? words.pop() : null;
      return { ...choice, verb: verb === "draw" ? choice.text : verb, meld, cards: verb === "draw" ? [] : words.map((word) => word.slice(0, 2)) };
    });
  }

  get hand() {
    return this.hands.at(-1);
  }

  get waits() {
    return Boolean(this.now.ending || this.now.choices);
  }

  goOn() {
    this.take("go_on");
  }

  // Takes the text of a legal move, "lay all" or "next hand".
  choose(choice) {
    const number = this.choices.findIndex(({ text }) => text === choice);
    if (number >= 0) this.take("play_choice", number);
    else if (choice === "lay all" && this.choices.length) this.take("lay_all");
    else if (choice === "next hand" && this.now.ending && !this.now.ending.isLast) this.take("deal_next");
    else throw new Error(`${choice} is not legal here.`);
    this.chosen.push(choice);
  }

  // A lay shows the person nothing new, so it can be taken back until the turn ends.
  get mayUndo() {
    return this.choices.length > 0 && /^(meld|layoff|swap|lay all)/.test(this.chosen.at(-1));
  }

  undo() {
    this.restore(this.seed, this.chosen.slice(0, -1));
  }

  hint() {
    return this.call("hint").moves;
  }

  // A hand in play is left out, since its record would show the deck.
  record(format, rules, players) {
    const finished = this.hands.filter((hand) => hand.ending), { ending, scores } = finished.at(-1);
    const seatOrNull = (seat) => (seat < 0 ? null : seat);
    const hands = finished.map(({ dealer, deck, restocks, steps, ending: { winner, points, penalties } }) => {
      const moves = steps.flatMap((step) => step.moves.map(([text]) => text));
      return { dealer, deck, restocks, moves, winner: seatOrNull(winner), points, penalties };
    });
    return { format, rules, players, scores, winner: ending.isLast ? seatOrNull(ending.leader) : null, hands };
  }
}
