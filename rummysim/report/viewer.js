// Steps through the games that viewer_data.py describes.

const ALL = -1;
const placeOf = ({ hand, turn }) => `Hand ${hand}` + (turn ? `, turn ${turn}` : "");

class Viewer {
  // `moved` is told of each step and seat that the reader goes to.
  constructor(root, game, moved) {
    let position = {}, limit;
    this.steps = game.steps.map((step) => ({ ...step, limit: (limit = step.limit ?? limit), position: (position = { ...position, ...step.changes }) }));
    Object.assign(this, { root, game, moved, at: 0, seat: ALL, last: this.steps.length - 1 });
    const notes = game.notes.map((note) => html("p", { class: "warning" }, note));
    if (!this.steps.length) return void root.append(...notes, html("p", {}, "No move was made."));
    this.isRated = this.steps.some((step) => "chance" in step);
    this.table = new Table();
    this.graph = new Graph(game, this.steps);
    this.ranking = html("ol", { class: "ranking" });
    this.caption = html("div", { class: "caption", "aria-live": "polite" });
    this.slider = html("input", { type: "range", min: 0, max: this.last, "aria-label": "Step" });
    this.stage = html("div", { class: "stage" }, ...notes, this.bar(), this.table.element, this.caption, this.slider, this.buttons());
    root.append(this.stage, this.aside());
    // Near the top of a page, the stage leaves room for what is above it, so that its controls need no scrolling.
    const above = root.getBoundingClientRect().top + scrollY;
    if (above < innerHeight / 4) root.style.setProperty("--above", `${above}px`);
    this.listen();
    this.show(ALL, 0);
  }

  bar() {
    const seats = this.game.players.map((name, seat) => html("option", { value: seat }, `${name}'s view`));
    this.chooser = html("select", { "aria-label": "Whose cards to show" }, html("option", { value: ALL }, "All hands"), ...seats);
    this.place = html("span", { class: "place" });
    this.limit = html("span", { class: "limit" });
    return html("div", { class: "bar" }, this.place, this.limit, this.chooser);
  }

  buttons() {
    const button = (title, text, kind = "") => html("button", { type: "button", class: kind, title, "aria-label": title }, text);
    this.actions = [
      ["Previous hand", "« hand", "PageUp", () => this.find(-1, (step) => step.deal)],
      ["Back", "‹ back", "ArrowLeft", () => this.find(-1, () => true)],
      ["Forward", "next ›", "ArrowRight", () => this.find(1, () => true)],
      ["Next hand", "hand »", "PageDown", () => this.find(1, (step) => step.deal || step === this.steps[this.last])],
      ["Next costly move", "costly »", "c", () => this.find(1, (step) => this.isCostly(step))],
    ].map(([title, text, key, target]) => ({ key, target, button: button(title, text, key === "c" ? "wide-only" : "") }));
    for (const { button, target } of this.actions) button.addEventListener("click", () => this.go(target()));
    const list = button("List the costliest moves", "costliest", "narrow-only");
    list.addEventListener("click", () => this.ranking.scrollIntoView({ block: "center" }));
    return html("div", { class: "buttons" }, ...this.actions.map((action) => action.button), this.isRated && list);
  }

  aside() {
    const { span, judge, rules, origin } = this.game, key = (text) => html("p", { class: "key" }, text);
    const ratings = !this.isRated ? [key("The moves are not rated in a game with a forfeit, or where no player's cards were all seen.")] : [
      this.graph.element, this.graph.legend(),
      key(`Each line is a player's ${span ? "expected score" : "chance of winning the game"}, which ${judge} estimates from what that player ` +
        `can see, so they need not add up to ${span ? "0" : "100%"}. A dot is a costly move.`),
      html("h4", {}, `Costliest moves, in ${span ? "points" : "percentage points"}`), this.ranking];
    return html("aside", {}, ...ratings, html("h4", {}, "Rules"), html("p", { class: "rules" }, rules.join(" ")),
      key("Step with ← and →, or tap either half of the table. Page Up and Page Down go by hands, and C to the next costly move. " +
        `This game is from ${origin}.`));
  }

  listen() {
    const share = (event) => {
      const box = event.currentTarget.getBoundingClientRect();
      return (event.clientX - box.left) / box.width;
    };
    this.chooser.addEventListener("change", () => {
      this.show(Number(this.chooser.value), this.at);
      this.moved(this.at, this.seat);
    });
    this.slider.addEventListener("input", () => this.go(Number(this.slider.value)));
    this.table.element.addEventListener("click", (event) => this.go(this.at + (share(event) < 0.5 ? -1 : 1)));
    this.graph.element.addEventListener("click", (event) => this.go(Number(event.target.dataset.step ?? Math.round(share(event) * this.last))));
    this.ranking.addEventListener("click", (event) => {
      const button = event.target.closest("button");
      if (!button) return;
      this.go(Number(button.dataset.step));
      this.stage.scrollIntoView({ block: "nearest" });
    });
  }

  press(event) {
    if (!this.actions || event.altKey || event.ctrlKey || event.metaKey) return;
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

  isCostly(step) {
    return step.cost && this.sees(step.seat);
  }

  show(seat, at) {
    if (!this.actions) return;
    this.chooser.value = this.seat = seat in this.game.players ? seat : ALL;
    if (this.seat === ALL) this.graph.draw(() => true, this.last);
    this.rank();
    this.draw(at);
  }

  go(at) {
    this.draw(at);
    this.moved(this.at, this.seat);
  }

  rank() {
    const costly = [...this.steps.entries()].filter(([, step]) => this.isCostly(step)).sort(([, a], [, b]) => b.cost - a.cost);
    // One seat's view names no card that is still to come.
    const items = costly.map(([at, step]) => html("li", {}, html("button", { type: "button", "data-step": at, "data-seat": step.seat },
      html("strong", { class: "cost" }, step.lost.split(" ")[0]),
      html("span", {}, html("bdi", {}, this.game.players[step.seat]), ...(this.seat === ALL ? withCards(` ${step.did}`) : []),
        html("small", {}, placeOf(step.position))))));
    this.ranking.replaceChildren(...(items.length ? items : [html("li", { class: "key" }, "No move was costly.")]));
  }

  draw(at) {
    this.slider.value = this.at = Math.min(Math.max(at, 0), this.last);
    const step = this.steps[this.at];
    this.place.textContent = placeOf(step.position);
    this.limit.textContent = step.limit < 0 ? "" : `knock limit ${step.limit}`;
    for (const { button, target } of this.actions) button.setAttribute("aria-disabled", target() === this.at);
    if (this.seat !== ALL) this.graph.draw((seat) => this.sees(seat), this.at);
    this.graph.point(this.at);
    this.caption.replaceChildren(...this.tell(step));
    this.drawTable(step);
  }

  drawTable(step) {
    const { logged = {}, outcome } = step, position = { ...step.position };
    const mayLook = (seat) => this.sees(seat) || (outcome && !position.unshown.includes(seat));
    // An import fills in what its log hid, and those cards stay face down.
    for (const seat of Object.keys(logged).map(Number).filter(mayLook)) position[`known${seat}`] = logged[seat];
    this.table.draw(position, {
      players: this.game.players, near: Math.max(this.seat, 0), mover: step.seat,
      sees: (seat) => mayLook(seat) && !(seat in logged), marks: (...card) => this.marks(step, ...card),
    });
  }

  marks(step, seat, name, where) {
    if ((seat ?? step.seat) !== step.seat || where === "cut") return ""; // At most the twin of the card that moved.
    const better = this.sees(step.seat) && namesIn(step.marked).includes(name);
    // A card that was drawn is in the hand. With two decks, one in sight may be the twin of one that was drawn unseen.
    const moved = (!step.seen || (this.sees(step.seat) && where === "hand")) && namesIn(step.moved).includes(name);
    return `${moved ? "moved" : ""} ${better ? "better" : ""}`;
  }

  tell(step) {
    const open = this.sees(step.seat), did = withCards(` ${open ? step.did : step.seen ?? step.did}. `);
    // A rating is from before the hand was scored.
    const worth = open && step.worth && !step.outcome && html("span", { class: "worth" }, step.worth);
    const ending = [step.outcome, this.at === this.last && this.game.result].filter(Boolean).join(" ");
    return [
      html("p", {}, html("bdi", { class: "player" }, this.game.players[step.seat]), ...did, worth),
      this.isCostly(step) && html("p", { class: "advice" }, `It costs ${step.lost}. Better: `, ...withCards(step.better), ` (${step.against}).`),
      ending && html("p", { class: "outcome" }, ending),
    ].filter(Boolean);
  }
}

// The address keeps the place over a reload. Browsers limit how often it may change.
let saving;
function savePlace(...place) {
  clearTimeout(saving);
  saving = setTimeout(() => history.replaceState(null, "", `#at=${place}`), 100);
}
const savedPlace = location.hash.match(/^#at=(\d+),(\d+),(-?\d+)$/)?.slice(1).map(Number) ?? [];

// Keys go to the game that was last opened or touched, while it is in sight.
let active = null;
document.querySelectorAll(".viewer").forEach((root, number) => {
  const folder = root.closest("details"), [saved, at, seat] = savedPlace;
  let viewer = null;
  const made = () => (viewer ??= new Viewer(root, JSON.parse(root.previousElementSibling.textContent), (...place) => savePlace(number, ...place)));
  const activate = () => (active = made());
  root.addEventListener("pointerdown", activate);
  root.addEventListener("focusin", activate);
  folder?.addEventListener("toggle", () => folder.open && activate());
  if (folder && savedPlace.length) folder.open = number === saved;
  if (!folder || folder.open) activate(); // One that starts open may have toggled before this script ran.
  if (number !== saved) return;
  viewer.show(seat, at);
  viewer.stage?.scrollIntoView({ block: "nearest" });
});
document.addEventListener("keydown", (event) => {
  if (!active || active.root.closest("details")?.open === false) return;
  const box = active.root.getBoundingClientRect();
  if (box.bottom > 0 && box.top < innerHeight) active.press(event);
});
