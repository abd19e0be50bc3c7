// The page on which a person plays. Each button is one of the engine's legal moves, so no other can be made.

const PAUSES = { steady: 750, quick: 300, "at once": 0 }; // Milliseconds before each step of a bot.
const CALM = 500; // Milliseconds.
const PERSON = 0;
// By verb, in the order of the buttons: its key, its label, and how it is told. The first button is the yellow one.
const VERBS = {
  declare: ["k", "Declare", "puts # aside and declares"],
  meld: ["m", "Meld", "melds #"],
  layoff: ["m", "Lay off", "lays off # on meld $"],
  swap: ["m", "Swap", "swaps # for a joker of meld $"],
  discard: ["d", "Discard", "discards #"],
  knock: ["k", "Knock", "discards # and knocks"],
  "draw stock": ["s", "Draw", "draws # from the stock"],
  "draw discard": ["t", "Take", "takes #"],
  pass: ["p", "Pass", "passes"],
  drop: ["x", "Drop", "drops"],
};
const LAYS = ["meld", "layoff", "swap"];

function inWords([text, drawn]) {
  const [verb, ...words] = text.startsWith("draw") ? [text, drawn] : text.split(" ");
  const meld = VERBS[verb][2].includes("$") ? words.pop() : "", cards = words.join(" ").replaceAll("Jk", "joker");
  return text === "knock" ? "knocks" : VERBS[verb][2].replace(cards ? "#" : "# ", cards).replace("$", meld);
}

function holds(cards, some) {
  const left = [...cards];
  return some.every((name) => left.includes(name) && left.splice(left.indexOf(name), 1));
}

class PlayPage {
  constructor(root, setup, game) {
    Object.assign(this, { setup, game, table: new Table(), settings: { name: "Player", pace: "steady" } });
    this.place = html("span", { class: "place" });
    this.status = html("div", { class: "status", "aria-live": "polite" });
    this.actions = html("div", { class: "actions" });
    this.hintButton = button("Hint", () => this.hint(), { "aria-keyshortcuts": "h" });
    const bar = html("div", { class: "bar" }, this.place, this.hintButton, button("Menu", () => openMenu(this)));
    root.replaceChildren(bar, this.table.element, this.status, this.actions);
    listenForCards(this.table.element, {
      mayDrag: (target) => this.hasDrawn && target.closest(".near .card"),
      tapped: (target) => this.tap(target),
      dropped: (card, target) => this.playOn(target, [card.dataset.card]),
    });
    addEventListener("keydown", (event) => this.press(event));
    for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, () => (this.usesKeys = kind === "keydown"), true);
    this.restore();
  }

  get players() {
    const { name } = this.settings, bots = this.setup.opponents;
    return [bots.includes(name) ? `${name} (you)` : name, ...bots];
  }

  get cards() {
    return [...this.table.element.querySelectorAll(".near .card")];
  }

  get selected() {
    return this.cards.filter((card) => card.matches(".selected")).map((card) => card.dataset.card);
  }

  get hasDrawn() {
    return this.game.choices.some(({ cards }) => cards.length);
  }

  restore() {
    try {
      const { seed, chosen, settings } = JSON.parse(localStorage.getItem(this.setup.key));
      Object.assign(this.settings, settings);
      this.game.restore(seed, chosen);
      this.update();
    } catch {
      this.newGame(this.setup.seed); // Nothing was kept, or nothing can be.
    }
  }

  keep() {
    try {
      localStorage.setItem(this.setup.key, JSON.stringify({ seed: this.game.seed, chosen: this.game.chosen, settings: this.settings }));
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
  }

  newGame(seed) {
    this.step(() => this.game.start(seed ?? `${crypto.getRandomValues(new Uint32Array(1))[0]}`));
  }

  change(settings) {
    Object.assign(this.settings, settings);
    this.update();
  }

  saveRecord() {
    const record = JSON.stringify(this.game.record(this.setup.format, this.setup.rules, this.players));
    const href = URL.createObjectURL(new Blob([record, "\n"], { type: "application/json" }));
    html("a", { href, download: `rummy-${this.game.seed}.json` }).click();
  }

  choose(choice) {
    this.step(() => this.game.choose(choice));
  }

  // Changes the game, and shows the cards move.
  step(change) {
    const felt = this.table.element, before = cardsOn(felt), mover = this.game.now?.mover;
    try {
      change();
    } catch (error) {
      this.status.replaceChildren(html("p", { class: "outcome" }, "The game cannot go on. ", error.message));
      return this.actions.replaceChildren(button("New game", () => this.newGame(), { class: "primary" }));
    }
    this.update();
    const [first] = this.game.now.moves[0] ?? [], source = { "draw stock": "stock", "draw discard": "pile" }[first] ?? `${mover}`;
    if (wantsMotion() && PAUSES[this.settings.pace]) glide(felt, first ? before : [], first ? source : "stock", 280);
  }

  update() {
    const { game, setup } = this, { now } = game, focused = this.cards.indexOf(document.activeElement);
    const sees = (seat) => seat === PERSON || (now.ending && !now.unshown.includes(seat));
    const [, drawn] = (now.mover === PERSON && now.moves[0]) || [];
    this.table.draw(now, { players: this.players, mover: now.ending ? null : now.mover, sees });
    this.cards.findLast((card) => card.dataset.card === drawn)?.classList.add("fresh");
    for (const card of this.cards) {
      build(card, { role: "button", tabindex: card === this.cards[0] ? 0 : -1 }, []);
      card.classList.toggle("barred", this.hasDrawn && !game.choices.some(({ cards }) => cards.includes(card.dataset.card)));
    }
    this.place.replaceChildren(html("strong", {}, `Hand ${now.hand}`), ` · ${setup.goal}`, now.knockLimit >= 0 ? ` · knock with ${now.knockLimit}` : "");
    this.hintButton.disabled = !now.choices;
    this.select([], drawn ? performance.now() + CALM : 0);
    if (focused >= 0 && this.usesKeys) this.cards[Math.min(focused, this.cards.length - 1)]?.focus();
    this.keep();
    clearTimeout(this.timer);
    if (!game.waits) this.timer = setTimeout(() => this.step(() => game.goOn()), PAUSES[this.settings.pace]);
  }

  told(steps) {
    const moves = steps.flatMap((step) => [...(step.restocked ? ["makes a new stock"] : []), ...step.moves.map(inWords)]);
    return [html("bdi", {}, this.players[steps[0].seat]), ...withCards(` ${moves.join(", ")}.`)];
  }

  // Returns a bot's latest turn or the person's latest move in words, or else who has dealt.
  news() {
    const { steps, dealer } = this.game.hand, start = steps.findLastIndex(({ seat }) => seat !== steps.at(-1).seat) + 1;
    return steps.length ? this.told(steps.slice(steps.at(-1).seat === PERSON ? -1 : start)) : [html("bdi", {}, this.players[dealer]), " deals."];
  }

  prompt() {
    const { choices } = this.game, has = (...verbs) => choices.some(({ verb }) => verbs.includes(verb));
    if (!choices.length) return "";
    if (has("pass")) return "Your turn: take the discard, or pass.";
    if (!this.hasDrawn) return `Your turn: ${has("draw discard") ? "draw, or take the discard" : "draw from the stock"}.`;
    if (has("declare", "knock")) return `You can ${has("knock") ? "knock" : "declare"}${has("discard") ? ", or choose a card to discard" : ""}.`;
    return has(...LAYS) ? `Choose cards to lay${has("discard") ? ", or one to discard" : ""}.` : "Choose a card to discard.";
  }

  // After a draw, a second tap or Enter that was meant for the same button must not press the one that replaces it.
  select(cards, calm = 0) {
    this.calm = calm;
    for (const card of this.cards) card.setAttribute("aria-pressed", card.classList.toggle("selected", cards.includes(card)));
    const { ending } = this.game.now, offers = ending ? this.offersAtTheEnd() : this.offers();
    for (const place of this.table.element.querySelectorAll(".stack")) place.classList.toggle("target", Boolean(this.moveOn(place, this.selected)));
    this.actions.replaceChildren(...offers.map(([key, label, pressed, data], place) =>
      button(label, () => performance.now() > this.calm && pressed(), { class: place || key === "u" ? "" : "primary", "aria-keyshortcuts": key, "data-choice": data })));
    const result = ending?.isLast && (ending.leader < 0 ? ["The win is shared."] : ending.leader === PERSON ? ["You win the game!"] : withNames(`@${ending.leader} wins the game.`, this.players));
    this.status.replaceChildren(...(ending ?
      [result && html("p", { class: "result" }, ...result), html("p", { class: "outcome" }, ...withNames(ending.outcome, this.players))] :
      [html("p", {}, ...this.news()), html("p", { class: "prompt" }, this.prompt())]).filter(Boolean));
  }

  offersAtTheEnd() {
    if (!this.game.now.ending.isLast) return [["n", "Next hand", () => this.choose("next hand"), "next hand"]];
    return [["r", "Save the record", () => this.saveRecord(), "save"], ["n", "New game", () => this.newGame(), "new game"]];
  }

  // With no card chosen, the best knock or declaration is on offer, and so is laying all.
  offers() {
    const { selected, game: { choices } } = this, order = Object.keys(VERBS);
    const fitting = choices.filter(({ cards }) => cards.length === selected.length && holds(cards, selected));
    const endings = choices.filter(({ verb, cards }) => ["knock", "declare"].includes(verb) && cards.length);
    if (!selected.length && !fitting.length) fitting.push(...endings.sort((one, other) => one.points - other.points).slice(0, 1));
    const offers = fitting.sort((one, other) => order.indexOf(one.verb) - order.indexOf(other.verb))
      .map((choice) => [VERBS[choice.verb][0], this.label(choice), () => this.choose(choice.text), choice.text]);
    const mayLay = choices.some(({ verb }) => verb === "meld" || verb === "layoff") && selected.length !== 1;
    if (mayLay) offers.push(["a", "Lay all", () => this.choose("lay all"), "lay all"]);
    if (this.game.mayUndo && !selected.length) offers.push(["u", "Undo", () => this.step(() => this.game.undo()), "undo"]);
    return offers;
  }

  label({ text, verb, cards, meld, points }) {
    const { pile, dropCost, knockLimit } = this.game.now, jokers = text.match(/(?<==)\S\S/g);
    if (verb === "knock") return cards.length ? withCards(`${points ? `Knock with ${points}` : "Gin"}, discarding ${cards}`) : "Big gin";
    const what = { "draw discard": pile.slice(-2), drop: `for ${dropCost}`, discard: cards[0], declare: `without ${cards}` }[verb] ?? "";
    const leaves = verb === "discard" && (knockLimit >= 0 || this.game.now.cut) ? html("small", {}, ` leaves ${points}`) : "";
    const words = [VERBS[verb][1], what.replace("Jk", "joker"), meld && `on ${meld}`, jokers && `with joker as ${jokers.join(" ")}`];
    return [...withCards(words.filter(Boolean).join(" ")), leaves];
  }

  // Returns the only move that plays these cards on a part of the table.
  moveOn(target, cards) {
    const stack = target?.closest(".stack"), isPile = stack?.matches(".pile");
    const found = this.game.choices.filter((choice) => choice.cards.length === cards.length && holds(choice.cards, cards) &&
      (isPile ? ["draw discard", "discard"].includes(choice.verb) : stack?.matches(".stock") ? choice.verb === "draw stock" : choice.meld === stack?.dataset.meld));
    return found.length === 1 && found[0].text;
  }

  playOn(target, cards) {
    const move = this.moveOn(target, cards);
    if (move) return this.choose(move);
    const stack = ["stock", "pile"].find((kind) => target?.closest(`.${kind}`));
    if (stack) this.refuse(cards.length === 1 && stack === "pile" ? "card" : !this.hasDrawn && stack);
  }

  refuse(what) {
    const fault = this.game.now.faults?.[what];
    if (fault) this.status.lastChild.replaceWith(html("p", { class: "hint" }, `Not now: ${fault}.`));
  }

  tap(target) {
    const card = target.closest(".near .card");
    if (!card) return this.playOn(target, this.selected);
    if (!this.hasDrawn || card.matches(".barred")) return this.refuse("card");
    const others = this.cards.filter((one) => one !== card && one.matches(".selected")), names = [card, ...others].map((one) => one.dataset.card);
    const goTogether = this.game.choices.some(({ cards }) => holds(cards, names));
    this.select(card.matches(".selected") ? others : goTogether ? [card, ...others] : [card]);
  }

  hint() {
    if (!this.game.now.choices) return;
    let words;
    try {
      const moves = this.game.hint(), knock = moves.findIndex(([text]) => text.startsWith("knock"));
      const wanted = this.game.choices.find(({ text }) => text === moves[0][0]), left = [...(wanted?.cards ?? [])];
      this.select(this.cards.filter(({ dataset }) => left.includes(dataset.card) && left.splice(left.indexOf(dataset.card), 1)));
      for (const one of this.actions.children) one.classList.toggle("primary", one.dataset.choice === moves[0][0]);
      words = withCards(` ${moves.slice(0, knock + 1 || undefined).map(inWords).join(", ")}.`);
    } catch (error) {
      words = [` has no hint. ${error.message}`];
    }
    this.status.lastChild.replaceWith(html("p", { class: "hint" }, "Here, ", html("bdi", {}, this.setup.hint), ...words));
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.repeat && !event.key.startsWith("Arrow") || document.querySelector("dialog")) return;
    const { cards } = this, at = cards.indexOf(document.activeElement), key = event.key.toLowerCase();
    const step = { arrowleft: -1, arrowright: 1 }[key], offer = (selector) => this.actions.querySelector(selector);
    if (step) cards.at(at < 0 ? Math.min(step, 0) : (at + step) % cards.length)?.focus();
    else if (event.target.matches("button") && ["enter", " "].includes(key)) return;
    else if (key === " " && at >= 0) this.tap(cards[at]);
    else if (key === "escape") this.select([]);
    else if (key === "h") this.hint();
    else if (key === "enter" || /^[a-z]$/.test(key)) {
      const selector = key === "enter" ? ".primary" : `[aria-keyshortcuts="${key}"]`;
      if (at >= 0 && !this.selected.length && !offer(selector) && "dm".includes(key)) this.tap(cards[at]);
      if (key !== "enter") this.calm = 0;
      offer(selector)?.click();
    } else return;
    event.preventDefault();
  }
}

(async () => {
  const root = document.querySelector(".play"), setup = JSON.parse(root.previousElementSibling.textContent);
  try {
    new PlayPage(root, setup, await PageGame.load(setup.module));
  } catch (error) {
    root.textContent = `This browser cannot run the game: ${error.message}`;
  }
})();
