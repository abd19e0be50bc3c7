"use strict";
// Draws the games that viewer_data.py describes. Names and sentences only ever become text nodes.

const SUITS = {
  c: ["clubs", "♣", "M50 8a21 21 0 0 0-17 33A21 21 0 1 0 46 72c-1 10-5 16-11 21h30c-6-5-10-11-11-21a21 21 0 1 0 13-31A21 21 0 0 0 50 8z"],
  d: ["diamonds", "♦", "M50 3Q66 29 87 50 66 71 50 97 34 71 13 50 34 29 50 3z"],
  h: ["hearts", "♥", "M50 94C30 68 6 52 6 31A22 22 0 0 1 50 27 22 22 0 0 1 94 31C94 52 70 68 50 94z"],
  s: ["spades", "♠", "M50 4C32 28 8 40 8 58a20 20 0 0 0 38 9c-1 12-5 20-12 27h32c-7-7-11-15-12-27a20 20 0 0 0 38-9C92 40 68 28 50 4z"],
};
// A card's pips: the rows of its two side columns, and those of the middle one, from 0 to 1.
const PIPS = {
  2: [[], [0, 1]], 3: [[], [0, 0.5, 1]], 4: [[0, 1], []], 5: [[0, 1], [0.5]], 6: [[0, 0.5, 1], []],
  7: [[0, 0.5, 1], [0.25]], 8: [[0, 0.5, 1], [0.25, 0.75]], 9: [[0, 1 / 3, 2 / 3, 1], [0.5]],
  T: [[0, 1 / 3, 2 / 3, 1], [1 / 6, 5 / 6]],
};
const CROWNS = { J: "M38 44l2-12q10-8 18 0l-2 12z", Q: "M36 44l-2-14 8 6 5-11 5 11 8-6-2 14z", K: "M35 44V26l6 8 6-12 6 12 6-8v18z" };
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#a8508a", "#8a6d00", "#444444"];
const DASHES = ["", "6 2", "2 2", "8 2 2 2", "12 3", "1 4"];
const ALL = -1;

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const namesIn = (text = "") => text.match(/=?\S\S/g) || [];
const rankOf = (name) => name[0].replace("T", "10");
const colourOf = (name) => ("dh".includes(name[1]) ? "red" : "black");

function pip(suit, x, y, size, upsideDown = false) {
  const transform = `translate(${x} ${y}) scale(${size / 100}) rotate(${upsideDown ? 180 : 0}) translate(-50 -50)`;
  return svg("path", { d: SUITS[suit][2], transform });
}

function faceOf([rank, suit]) {
  if (rank === "A") return [pip(suit, 46, 54, 34)];
  if (rank in CROWNS) {
    const frame = svg("rect", { class: "court", x: 30, y: 12, width: 34, height: 76, rx: 3 });
    return [frame, svg("path", { class: "crown", d: CROWNS[rank] }), pip(suit, 47, 64, 24)];
  }
  const [sides, middle] = PIPS[rank];
  const at = (x) => (row) => pip(suit, x, 20 + 62 * row, 14, row > 0.5);
  return [...sides.map(at(36)), ...sides.map(at(58)), ...middle.map(at(47))];
}

const STAR = "M50 4l13 33 35 2-27 23 9 34-30-19-30 19 9-34L2 39l35-2z";
const star = (x, y, size) => svg("path", { class: "star", d: STAR, transform: `translate(${x} ${y}) scale(${size / 100}) translate(-50 -50)` });
const isJoker = (name) => name === "Jk" || name[0] === "=";

// A joker on the table shows the card that it stands for.
function joker(name, marks) {
  const as = name[0] === "=" && name.slice(1), label = as ? `a joker for the ${rankOf(as)} of ${SUITS[as[1]][0]}` : "a joker";
  const attributes = { class: `card ${as ? colourOf(as) : "black"} ${marks}`, viewBox: "0 0 70 100", role: "img", "aria-label": label, "data-card": "Jk" };
  const corner = as ? [indexOf(as), pip(as[1], 16, 44, 20), star(16, 70, 24)] : [star(16, 20, 24)];
  return svg("svg", attributes, paperOf(), ...corner, star(46, 54, 34));
}

const paperOf = () => svg("rect", { class: "paper", x: 1.5, y: 1.5, width: 67, height: 97, rx: 7 });
const indexOf = (name) =>
  svg("text", { x: 16, y: 28, ...(name[0] === "T" && { textLength: 24, lengthAdjust: "spacingAndGlyphs" }) }, rankOf(name));

// Without a name it lies face down. A card of the rank `wild` gets a star.
function card(name, marks = "", wild = "") {
  if (name && isJoker(name)) return joker(name, marks);
  const label = name ? `${rankOf(name)} of ${SUITS[name[1]][0]}` : "a hidden card";
  const attributes = { class: `card ${name ? colourOf(name) : "back"} ${marks}`, viewBox: "0 0 70 100", role: "img", "aria-label": label };
  const paper = paperOf();
  if (!name) return svg("svg", attributes, paper, svg("rect", { class: "pattern", x: 9, y: 9, width: 52, height: 82, rx: 3 }));
  const stars = name[0] === wild ? [star(16, 70, 24)] : [];
  return svg("svg", { ...attributes, "data-card": name }, paper, indexOf(name), pip(name[1], 16, 44, 20), ...stars, ...faceOf(name));
}

// Only for rummysim's own words, in which nothing but a card looks like one.
function withCards(text) {
  return text.split(/\b([2-9TJQKA][cdhs])\b/).map((part, place) =>
    place % 2 ? html("span", { class: `named ${colourOf(part)}` }, `${rankOf(part)}${SUITS[part[1]][1]}\ufe0e`) : part);
}

class Viewer {
  constructor(root, game) {
    let position = {};
    this.steps = game.steps.map((step) => ({ ...step, ...(position = { ...position, ...step.changes }) }));
    Object.assign(this, { root, game, at: 0, seat: ALL, last: this.steps.length - 1 });
    const notes = game.notes.map((note) => html("p", { class: "warning" }, note));
    if (!this.steps.length) return void root.append(...notes, html("p", {}, "No move was made."));
    this.table = html("div", { class: "felt" });
    this.caption = html("div", { class: "caption", "aria-live": "polite" });
    this.graph = html("div", { class: "graph" });
    this.slider = html("input", { type: "range", min: 0, max: this.last, "aria-label": "Step" });
    this.graph.hidden = !this.steps.some((step) => "chance" in step);
    const controls = html("div", { class: "controls" }, this.slider, this.buttons());
    root.append(...notes, this.chooser(), this.table, this.caption, this.graph, controls, this.key());
    if (root.classList.toggle("crowded", game.players.length > 4)) controls.prepend(this.caption);
    this.listen();
    this.drawGraph();
    this.go(0);
  }

  chooser() {
    const seats = this.game.players.map((name, seat) => html("option", { value: seat }, `${name}'s view`));
    const select = html("select", {}, html("option", { value: ALL }, "all hands"), ...seats);
    select.addEventListener("change", () => {
      this.seat = Number(select.value);
      this.drawGraph();
      this.go(this.at);
    });
    this.place = html("span", { class: "place" });
    return html("div", { class: "bar" }, this.place, html("label", {}, "Show ", select));
  }

  buttons() {
    const isDeal = (step) => step.deal, isCostly = (step) => step.cost && this.sees(step.seat);
    this.actions = [
      ["Previous hand", "« hand", "PageUp", () => this.find(-1, isDeal)],
      ["Back", "‹ back", "ArrowLeft", () => this.find(-1, () => true)],
      ["Forward", "next ›", "ArrowRight", () => this.find(1, () => true)],
      ["Next hand", "hand »", "PageDown", () => this.find(1, (step) => step.deal || step === this.steps[this.last])],
      ["Next costly move", "costly »", "c", () => this.find(1, isCostly)],
    ].map(([title, text, key, target]) => ({ key, target, button: html("button", { type: "button", title, "aria-label": title }, text) }));
    for (const { button, target } of this.actions) button.addEventListener("click", () => this.go(target()));
    return html("div", { class: "buttons" }, ...this.actions.map((action) => action.button));
  }

  key() {
    return html("p", { class: "key" },
      "Step with ← and →, or tap either half of the table. Page Up and Page Down go by hands, and C to the next costly move. " +
      (this.graph.hidden ? "The moves are not rated in a game with a forfeit, or where no player's cards were all seen. " :
        `Each line is a player's ${this.game.span ? "expected score" : "chance of winning the game"}, which ${this.game.judge} estimates from what that player can see, ` +
        (this.game.span ? "so they need not add up to 0. A dot is a costly move. " :
          "so they need not add up to 100%. A dot is a move that lowered that chance by two percentage points or more. ")) +
      `This game is from ${this.game.origin}.`);
  }

  listen() {
    const share = (event) => {
      const box = event.currentTarget.getBoundingClientRect();
      return (event.clientX - box.left) / box.width;
    };
    this.slider.addEventListener("input", () => this.go(Number(this.slider.value)));
    this.table.addEventListener("click", (event) => this.go(this.at + (share(event) < 0.5 ? -1 : 1)));
    this.graph.addEventListener("click", (event) => this.go(Number(event.target.dataset.step ?? Math.round(share(event) * this.last))));
  }

  press(event) {
    if (!this.actions || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.target.tagName === "SELECT" && !["ArrowLeft", "ArrowRight"].includes(event.key)) return;
    const action = this.actions.find(({ key }) => key.toLowerCase() === event.key.toLowerCase());
    const target = action ? action.target() : { Home: 0, End: this.last }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    this.go(target);
  }

  find(direction, wanted) {
    let at = this.at + direction;
    while (this.steps[at] && !wanted(this.steps[at])) at += direction;
    return this.steps[at] ? at : this.at;
  }

  sees(seat) {
    return this.seat === ALL || this.seat === seat;
  }

  go(at) {
    this.at = Math.min(Math.max(at, 0), this.last);
    const step = this.steps[this.at];
    this.slider.value = this.at;
    this.place.textContent = `Hand ${step.hand}` + (step.turn ? `, turn ${step.turn}` : "");
    this.cursor.style.left = `${100 * this.along(this.at)}%`;
    for (const { button, target } of this.actions) button.setAttribute("aria-disabled", target() === this.at);
    const [first, ...others] = this.game.players.map((_, seat) => this.drawSeat(step, seat));
    this.table.replaceChildren(first, this.drawMiddle(step), ...others);
    this.caption.replaceChildren(...this.tell(step));
  }

  drawCard(step, name, seat = step.seat) {
    if (seat !== step.seat) return card(name, "", step.wild); // At most the twin of the card that moved.
    const better = this.sees(step.seat) && namesIn(step.marked).includes(name);
    // With two decks, a card in sight may be the twin of one that was drawn unseen.
    const moved = (this.sees(step.seat) || !step.seen) && namesIn(step.moved).includes(name);
    return card(name, `${moved ? "moved" : ""} ${better ? "better" : ""}`, step.wild);
  }

  drawSeat(step, seat) {
    const held = step[`cards${seat}`], fan = (cards) => html("span", { class: "group" }, ...cards);
    let groups = held.split(" ").map((group) => fan(namesIn(group).map((name) => this.drawCard(step, name, seat))));
    // Cards that were filled in are not the real ones. And the order of a hidden hand would give its melds away.
    if (this.game.unseen.includes(seat) || !(this.sees(seat) || (step.outcome && !step.unshown.includes(seat)))) {
      const known = namesIn(step[`known${seat}`]);
      const backs = namesIn(held).slice(known.length).map(() => card(""));
      groups = [fan([...backs, ...known.map((name) => this.drawCard(step, name, seat))])];
    }
    const swatch = svg("svg", { class: "swatch", viewBox: "0 0 22 8" }, svg("path", { d: "M2 4h18", ...this.lineOf(seat) }));
    const rated = this.steps.slice(0, this.at + 1).findLast((one) => one.seat === seat && "chance" in one);
    const chance = rated && this.sees(seat) && this.at < this.last && !step.out[seat] ? ` · ${rated.worth}` : "";
    const out = step.out[seat] && ` · ${step.out[seat]}`;
    const heading = html("div", { class: "who" }, swatch, html("span", { class: "name" }, this.game.players[seat]),
      html("span", { class: "score" }, `${step.scores[seat]} point${step.scores[seat] === 1 ? "" : "s"}${chance}${out}`));
    return html("div", { class: `seat ${seat === step.seat ? "mover" : ""} ${out && "gone"}` }, heading, html("div", { class: "cards" }, ...groups));
  }

  drawMiddle(step) {
    const stack = (kind, label, cards) =>
      html("div", { class: `stack ${kind}` }, html("span", { class: "group" }, ...cards), html("span", { class: "label" }, label));
    const faces = (names) => names.map((name) => this.drawCard(step, name)), pile = namesIn(step.pile);
    const melds = step.melds.split(" ").filter(Boolean).map((meld, number) => stack("meld", `meld ${number}`, faces(namesIn(meld))));
    return html("div", { class: "middle" }, stack("stock", `stock: ${step.stock}`, step.stock ? [card("")] : []),
      stack("pile", `discards: ${pile.length}`, faces(pile.slice(-3))),
      ...(step.cut ? [stack("cut", `wild: ${rankOf(step.wild)}`, [card(step.cut, "", step.wild)])] : []), ...melds);
  }

  tell(step) {
    const open = this.sees(step.seat) && !this.game.unseen.includes(step.seat);
    const did = withCards(` ${open ? step.did : step.seen ?? step.did}.`);
    const lines = [html("p", {}, html("strong", {}, this.game.players[step.seat]), ...did)];
    if (step.cost && open) {
      const chances = ` (${step.against}).`;
      lines.push(html("p", { class: "advice" }, "A costly move. Better: ", ...withCards(step.better), chances));
    }
    const ending = [step.outcome, this.at === this.last && this.game.result].filter(Boolean).join(" ");
    return ending ? [...lines, html("p", { class: "outcome" }, ending)] : lines;
  }

  along(at) {
    return at / Math.max(this.last, 1);
  }

  lineOf(seat) {
    return { stroke: COLOURS[seat], "stroke-dasharray": DASHES[seat], class: "line" };
  }

  drawGraph() {
    const plot = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": `Each player's ${this.game.span ? "expected score" : "chance of winning the game"}, move by move` });
    const points = this.game.players.map(() => []), dots = [];
    plot.append(svg("path", { class: "guide", d: "M0 50H100" }));
    this.steps.forEach((step, at) => {
      const x = 100 * this.along(at);
      if (step.deal && at) plot.append(svg("path", { class: "guide", d: `M${x} 0V100` }));
      // Whoever is dealt no cards has lost.
      points.forEach((line, seat) => step.deal && !step[`cards${seat}`] && line.length && line.push(`${x},100`));
      if (!("chance" in step) || !this.sees(step.seat)) return;
      points[step.seat].push(`${x},${100 - step.chance}`);
      if (!step.cost) return;
      const dot = html("span", { class: "dot", "data-step": at, title: `Gave away ${step.lost}` });
      const size = `${Math.min(5 + 1.6 * Math.sqrt(step.cost), 15)}px`;
      Object.assign(dot.style, { left: `${x}%`, top: `${100 - step.chance}%`, width: size, height: size, background: COLOURS[step.seat] });
      dots.push(dot);
    });
    points.forEach((line, seat) => {
      if (line.length && this.game.winner !== null && !this.game.span) line.push(`100,${seat === this.game.winner ? 0 : 100}`);
      plot.append(svg("polyline", { points: line.join(" "), ...this.lineOf(seat) }));
    });
    this.cursor = html("span", { class: "cursor" });
    const half = this.game.span / 2, [high, low] = half ? [`+${half} points expected`, `-${half}`] : ["100% chance to win", "0%"];
    this.graph.replaceChildren(plot, html("span", { class: "tick high" }, high), html("span", { class: "tick low" }, low), this.cursor, ...dots);
  }
}

// Keys go to the game that was last opened or touched, while it is in sight.
let active = null;
for (const root of document.querySelectorAll(".viewer")) {
  const folder = root.closest("details");
  let viewer = null;
  const activate = () => (active = viewer ??= new Viewer(root, JSON.parse(root.previousElementSibling.textContent)));
  root.addEventListener("pointerdown", activate);
  root.addEventListener("focusin", activate);
  folder?.addEventListener("toggle", () => folder.open && activate());
  if (!folder || folder.open) activate(); // One that starts open may have toggled before this script ran.
}
document.addEventListener("keydown", (event) => {
  if (!active || active.root.closest("details")?.open === false) return;
  const box = active.root.getBoundingClientRect();
  if (box.bottom > 0 && box.top < innerHeight) active.press(event);
});
