// Draws a position on a table. It takes no input: a page listens on `element`, and gives that its height.

const ROOMY_STEP = 40; // If one row would show fewer pixels of each card, the near hand takes two.
const SCALES = [1, 1, 1, 0.9, 0.8, 0.7, 0.7]; // Of the cards, at each try to fit them in.

// A long name wraps after its separators, and is never cut, since variants differ only at the end.
const breakable = (name) => name.match(/[^:,/]*[:,/]?/g).flatMap((part) => [part, html("wbr")]);

function fan(cards, kind = "") {
  const group = html("div", { class: `group ${kind}` }, ...cards);
  group.style.setProperty("--covered", Math.max(cards.length - 1, 0));
  return group;
}

// Returns groups in two rows of about one length. It would rather part loose cards than a meld, and best neither.
function inTwoRows(groups) {
  const count = groups.flatMap((group) => group.cards).length;
  let before = 0, best = { cost: Infinity };
  groups.forEach(({ kind, cards }, place) => cards.forEach((_, cut) => {
    const cost = Math.abs(2 * before++ - count) + (cut ? (kind === "loose" ? 4.5 : 6.5) : 0);
    if (cost >= best.cost) return;
    const [left, right] = [cards.slice(0, cut), cards.slice(cut)].map((part) => ({ kind, cards: part }));
    best = { cost, rows: [[...groups.slice(0, place), left], [right, ...groups.slice(place + 1)]] };
  }));
  return best.rows;
}

const drawRow = (groups) =>
  html("div", { class: "row" }, ...groups.filter(({ cards }) => cards.length).map(({ kind, cards }) => fan(cards, kind)));

class Table {
  constructor() {
    this.element = html("div", { class: "felt" });
    new ResizeObserver(() => this.fit()).observe(this.element);
  }

  // `near` sits at the bottom, and `mover` is lit. Of a seat that `sees` denies, only the known cards lie face up.
  // `marks(seat, name, where)` gives a card's further classes. `where` is "hand", or else "stock", "pile", "cut" or
  // "meld" with a seat of null. A card that lies face down has the name "".
  draw(position, { players, near = 0, mover = null, sees = () => true, marks = () => "" }) {
    Object.assign(this, { position, players, mover, sees, marks });
    const others = players.slice(1).map((_, place) => (near + 1 + place) % players.length);
    const drawOther = (seat) => this.drawSeat(seat, "far", html("div", { class: "hand" }, drawRow(this.groupsOf(seat))));
    this.near = { groups: this.groupsOf(near), hand: html("div", { class: "hand" }) };
    this.element.replaceChildren(
      html("div", { class: "others" }, ...others.map(drawOther)), this.drawMiddle(), this.drawSeat(near, "near", this.near.hand));
    this.fit();
  }

  cards(names, where, seat = null) {
    return names.map((name) => drawCard(name, this.marks(seat, name, where) || "", this.position.wild));
  }

  groupsOf(seat) {
    const held = this.position[`cards${seat}`], known = namesIn(this.position[`known${seat}`]), parts = held.split(" ");
    // The order of a hidden hand would give its melds away.
    const groups = this.sees(seat) ? parts.map((part, place) => [place < parts.length - 1 ? "melded" : "loose", namesIn(part)]) :
      [["backs", namesIn(held).slice(known.length).fill("")], ["loose", known]];
    return groups.filter(([, names]) => names.length).map(([kind, names]) => ({ kind, cards: this.cards(names, "hand", seat) }));
  }

  drawSeat(seat, side, hand) {
    const { out, eliminated, scores, points, [`cards${seat}`]: held, [`known${seat}`]: known } = this.position;
    const name = this.players[seat], count = namesIn(held).length, inSight = this.sees(seat), isOut = out.includes(seat);
    const state = eliminated.includes(seat) ? "out" : isOut ? "dropped" : count && inSight && `deadwood ${points[seat]}`;
    const isClosed = side === "far" && count && !inSight; // Such a seat is narrow, and its name needs the heading.
    if (isClosed) hand.append(html("span", { class: "count" }, state || `${count}`));
    const heading = html("div", { class: "who" },
      html("span", { class: "avatar", "aria-hidden": true }, [...name][0]), html("bdi", { class: "name" }, ...breakable(name)),
      state && !isClosed && html("span", { class: state.startsWith("deadwood") ? "state deadwood" : "state" }, state),
      html("span", { class: "score" }, `${scores[seat]} pt${scores[seat] === 1 ? "" : "s"}`));
    const classes = ["seat", side, count && (inSight || namesIn(known).length > 3) && "open", seat === this.mover && "mover", isOut && "gone"];
    return html("div", { class: classes.filter(Boolean).join(" "), "data-seat": seat }, heading, hand);
  }

  drawMiddle() {
    const { stock, pile, cut, wild, melds, laidBy } = this.position, discards = namesIn(pile);
    const stack = (kind, label, names, attributes) =>
      html("div", { class: `stack ${kind}`, ...attributes }, fan(this.cards(names, kind)), html("span", { class: "label" }, label));
    const piles = html("div", { class: "piles" }, cut && stack("cut", `${rankOf(wild)} is wild`, [cut]),
      stack("stock", `stock ${stock}`, stock ? [""] : []), stack("pile", `discards ${discards.length}`, discards.slice(-3)));
    const laid = melds.split(" ").filter(Boolean).map((meld, number) => stack("meld", `${number}`, namesIn(meld), { "data-meld": number, "data-owner": laidBy[number] }));
    return html("div", { class: "middle" }, piles, html("div", { class: "melds" }, ...laid));
  }

  // Gives up spare room, then overlaps melds, and then shrinks the cards until all are in sight.
  // Past that the other seats scroll, and at last all but the near hand.
  fit() {
    const { element } = this;
    if (!this.near || !element.clientWidth) return;
    for (const [tried, scale] of SCALES.entries()) {
      element.classList.toggle("tight", tried > 0);
      element.classList.toggle("crowded", tried > 1);
      element.classList.toggle("overfull", tried === SCALES.length - 1);
      element.style.setProperty("--scale", scale);
      this.fitNearHand();
      if (element.scrollHeight <= element.clientHeight) break;
    }
    const mover = element.querySelector(".far.mover");
    if (mover) mover.parentNode.scrollTop = mover.offsetTop;
  }

  fitNearHand() {
    const { groups, hand } = this.near, cards = groups.flatMap((group) => group.cards);
    if (!hand.firstChild) hand.append(drawRow(groups));
    if (cards.length < 2) return;
    const whole = cards[0].clientWidth + 12; // The last card of a group, with the gap after it.
    const wraps = groups.length * whole + (cards.length - groups.length) * ROOMY_STEP > hand.clientWidth;
    if (wraps !== hand.childElementCount > 1) hand.replaceChildren(...(wraps ? inTwoRows(groups) : [groups]).map(drawRow));
  }
}
