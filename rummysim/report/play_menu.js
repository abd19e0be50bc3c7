// The menu of the page on which a person plays: the scores, the rules, how to play, and the settings.

const HOW_TO_PLAY = [
  "Tap the stock or the discard pile to draw.",
  "Tap cards to choose them. The buttons then offer each legal move with those cards.",
  "To discard, you can also drag a card to the pile. To lay off, drag it to the meld.",
  "Your hand is sorted for you, with a line under each meld.",
];
const KEYS = "← and → go along your hand, Space chooses a card, and Enter presses the yellow button. S draws from the stock, " +
  "T takes the discard, P passes, X drops, D discards, M melds or lays off, A lays all, K knocks or declares, U undoes a lay, and H gives a hint.";

function button(label, pressed, attributes = {}) {
  const made = html("button", { type: "button", ...attributes }, ...[label].flat());
  made.addEventListener("click", ({ detail: clicks }) => {
    if (clicks) made.blur(); // Enter is then for the yellow button again.
    if (clicks < 2) pressed(); // The second half of a double click would land on the next move's button.
  });
  return made;
}

function scoreSheet(game, players) {
  const finished = game.hands.filter((hand) => hand.ending);
  if (!finished.length) return html("p", {}, "No hand has ended yet.");
  const rows = finished.flatMap(({ scores, ending }, number) => [
    html("tr", {}, html("th", {}, `${number + 1}`), ...scores.map((score) => html("td", {}, `${score}`))),
    html("tr", { class: "why" }, html("td", { colspan: players.length + 1 }, ...withNames(ending.outcome, players))),
  ]);
  return html("table", {}, html("tr", {}, html("th", {}, "after hand"), ...players.map((name) => html("th", {}, html("bdi", {}, ...breakable(name))))), ...rows);
}

// In the engine's sentences, @ and a seat's number stand for a name.
const withNames = (text, players) => text.split(/@(\d)/).map((part, place) => (place % 2 ? html("bdi", {}, players[part]) : part));

function openMenu(page) {
  const { game, settings, setup } = page, list = (lines) => html("ul", {}, ...lines.map((line) => html("li", {}, line)));
  const field = (label, key, input) => {
    input.value = settings[key];
    input.addEventListener("change", () => page.change({ [key]: input.value.trim() || settings[key] }));
    return html("label", {}, label, input);
  };
  const closing = (pressed) => () => (dialog.close(), pressed());
  const dialog = html("dialog", { "aria-label": "Menu" },
    html("div", { class: "actions" },
      button("Back to the game", () => dialog.close(), { class: "primary" }),
      game.hands[0].ending && button("Save the record", () => page.saveRecord()),
      button("New game", closing(() => (game.now.ending?.isLast || !game.chosen.length || confirm("Give up this game?")) && page.newGame()))),
    html("h2", {}, "Scores"), scoreSheet(game, page.players),
    html("h2", {}, "This hand"), html("ol", { class: "log" }, ...game.hand.steps.map((step) => html("li", {}, ...page.told([step])))),
    html("h2", {}, "Rules"), html("p", {}, setup.primer), list(setup.sentences),
    html("h2", {}, "How to play"), list([...HOW_TO_PLAY, KEYS]),
    html("h2", {}, "Settings"),
    field("Your name", "name", html("input", { maxlength: 40 })),
    field("The bots' pace", "pace", html("select", {}, ...Object.keys(PAUSES).map((pace) => html("option", {}, pace)))),
    html("p", { class: "small" }, `Seed ${game.seed}. ${page.isKept ? "This browser keeps the game." : "This browser does not let the page keep the game."}`));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", ({ target, clientX, clientY }) => {
    const box = dialog.getBoundingClientRect();
    if (target === dialog && (clientX < box.left || clientX > box.right || clientY < box.top || clientY > box.bottom)) dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
}
