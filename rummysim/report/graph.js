// Draws each player's chance of winning, or expected score, over the steps of a game.

const DASHES = ["", "6 2", "2 2", "8 2 2 2", "12 3", "1 4"];
const lineOf = (seat) => ({ class: "line", "data-seat": seat, "stroke-dasharray": DASHES[seat] });

class Graph {
  constructor(game, steps) {
    Object.assign(this, { game, steps, element: html("div", { class: "graph" }), cursor: html("span", { class: "cursor" }) });
  }

  legend() {
    return html("div", { class: "legend" }, ...this.game.players.map((name, seat) =>
      html("span", {}, svg("svg", { viewBox: "0 0 22 8" }, svg("path", { d: "M0 4h22", ...lineOf(seat) })), html("bdi", {}, name))));
  }

  along(at) {
    return (100 * at) / Math.max(this.steps.length - 1, 1);
  }

  point(at) {
    this.cursor.style.left = `${this.along(at)}%`;
  }

  // Draws the seats that `sees` allows, as far as the step `until`.
  draw(sees, until) {
    const { players, span, lowest, winner } = this.game, points = players.map(() => []), dots = [];
    const label = `Each player's ${span ? "expected score" : "chance of winning the game"}, move by move`;
    let guides = `M0 ${span ? 100 + (100 * lowest) / span : 50}H100`;
    this.steps.slice(0, until + 1).forEach((step, at) => {
      const x = this.along(at);
      if (step.deal && at) guides += `M${x} 0V100`;
      // Whoever is dealt no cards has lost.
      points.forEach((line, seat) => step.deal && !step.position[`cards${seat}`] && line.length && line.push(`${x},100`));
      if (!("chance" in step) || !sees(step.seat)) return;
      points[step.seat].push(`${x},${100 - step.chance}`);
      if (!step.cost) return;
      const dot = html("span", { class: "dot", "data-step": at, "data-seat": step.seat, title: `Gave away ${step.lost}` });
      const size = `${Math.min(5 + 1.6 * Math.sqrt(step.cost), 15)}px`;
      Object.assign(dot.style, { left: `${x}%`, top: `${100 - step.chance}%`, width: size, height: size });
      dots.push(dot);
    });
    if (until === this.steps.length - 1 && winner !== null && !span)
      points.forEach((line, seat) => line.length && line.push(`100,${seat === winner ? 0 : 100}`));
    const plot = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
      svg("path", { class: "guide", d: guides }), ...points.map((line, seat) => svg("polyline", { points: line.join(" "), ...lineOf(seat) })));
    const [high, low] = span ? [`+${span + lowest} points expected`, `${lowest}`] : ["100% chance to win", "0%"];
    this.element.replaceChildren(plot, html("span", { class: "tick high" }, high), html("span", { class: "tick low" }, low), this.cursor, ...dots);
  }
}
