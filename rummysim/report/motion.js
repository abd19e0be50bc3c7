// Moves the cards of a table from where they were drawn before to where they are now, and lets a person drag them.

const wantsMotion = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;
const placeOf = (card) => card.closest("[data-seat]")?.dataset.seat ?? [...card.closest(".stack").classList][1];

function cardsOn(felt) {
  return [...felt.querySelectorAll(".card")].map((card) => ({ card, name: card.dataset.card, place: placeOf(card), box: card.getBoundingClientRect() }));
}

// A card comes from where it was. One that was not in sight comes from `source`, the place of a seat or the stock.
function glide(felt, before, source, milliseconds) {
  const now = cardsOn(felt), origin = before.findLast(({ place }) => place === source) ?? now.find(({ place }) => place === source);
  const match = (test) => {
    for (const one of now.filter(({ from }) => !from)) {
      const found = before.findIndex((old) => old.name === one.name && test(old, one));
      if (found >= 0) [one.from] = before.splice(found, 1);
    }
  };
  match((old, one) => old.place === one.place);
  match((old) => old.name);
  // The pile shows three cards, so an older one appears when the top is taken.
  const moved = now.filter(({ from, place }) => from || place !== "pile" || source !== "pile");
  for (const { card, box, from = origin } of moved) {
    if (!from || (from.box.x === box.x && from.box.y === box.y)) continue;
    const start = `translate(${from.box.x - box.x}px, ${from.box.y - box.y}px) scale(${from.box.width / box.width})`;
    card.animate({ transform: [start, "none"], transformOrigin: ["0 0", "0 0"] }, { duration: milliseconds, easing: "ease-out" });
  }
}

// Calls `tapped` for a press that stays put, and `dropped` with the element under a card that was dragged.
function listenForCards(felt, { mayDrag, tapped, dropped }) {
  let press = null;
  const end = () => {
    press?.card?.removeAttribute("style");
    press = null;
  };
  felt.addEventListener("pointerdown", ({ target, clientX, clientY, button }) => {
    end();
    if (!button) press = { target, card: mayDrag(target) || null, x: clientX, y: clientY };
  });
  addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!press?.card) return;
    const [x, y] = [clientX - press.x, clientY - press.y];
    press.isDrag ||= Math.hypot(x, y) > 14;
    if (press.isDrag) Object.assign(press.card.style, { transform: `translate(${x}px, ${y}px)`, zIndex: 5, pointerEvents: "none", transition: "none" });
  });
  addEventListener("pointerup", ({ clientX, clientY }) => {
    if (press?.isDrag) dropped(press.card, document.elementFromPoint(clientX, clientY));
    else if (press) tapped(press.target);
    end();
  });
  addEventListener("pointercancel", end);
}
