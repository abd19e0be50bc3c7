"use strict";
// Draws one card, and builds elements. Strings among their children only ever become text nodes.

const SUITS = {
  c: ["clubs", "♣", "M50 8a21 21 0 0 0-17 33A21 21 0 1 0 46 72c-1 10-5 16-11 21h30c-6-5-10-11-11-21a21 21 0 1 0 13-31A21 21 0 0 0 50 8z"],
  d: ["diamonds", "♦", "M50 3Q66 29 87 50 66 71 50 97 34 71 13 50 34 29 50 3z"],
  h: ["hearts", "♥", "M50 94C30 68 6 52 6 31A22 22 0 0 1 50 27 22 22 0 0 1 94 31C94 52 70 68 50 94z"],
  s: ["spades", "♠", "M50 4C32 28 8 40 8 58a20 20 0 0 0 38 9c-1 12-5 20-12 27h32c-7-7-11-15-12-27a20 20 0 0 0 38-9C92 40 68 28 50 4z"],
};
const CROWNS = {
  J: "M16 24L50 8l34 16v28Q84 80 50 96 16 80 16 52z",
  Q: "M16 86L4 30l28 24 18-42 18 42 28-24-12 56z",
  K: "M8 86V18l22 28L50 8l20 38 22-28v68z",
};
const STAR = "M50 4l13 33 35 2-27 23 9 34-30-19-30 19 9-34L2 39l35-2z";

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}
const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const namesIn = (text = "") => text.match(/=?\S\S/g) || [];
const rankOf = (name) => name[0].replace("T", "10");
const colourOf = (name) => ("dh".includes(name[1]) ? "red" : "black");
const spoken = (name) => `${rankOf(name)} of ${SUITS[name[1]][0]}`;

// Each outline above fills a square of 100.
const shape = (kind, d, x, y, size) =>
  svg("path", { class: kind, d, transform: `translate(${x - size / 2} ${y - size / 2}) scale(${size / 100})` });
const pip = (name, ...place) => shape("pip", SUITS[name[1]][2], ...place);
const star = (...place) => shape("star", STAR, ...place);

// All that tells a card apart is at its left edge, which a fan leaves in sight.
function cornerOf(name) {
  const narrow = name[0] === "T" && { textLength: 27, lengthAdjust: "spacingAndGlyphs" };
  return [svg("text", { x: 17, y: 30, ...narrow }, rankOf(name)), pip(name, 17, 47, 21)];
}

function faceOf(name, wild) {
  if (name === "Jk") return ["joker", "a joker", star(17, 20, 26), star(44, 72, 42)];
  const real = name.slice(-2), corner = cornerOf(real), colour = colourOf(real);
  if (name !== real) return [`joker ${colour}`, `a joker for the ${spoken(real)}`, ...corner, star(17, 76, 24), star(48, 76, 34)];
  const crown = name[0] in CROWNS && shape("crown", CROWNS[name[0]], 49, 43, 26), isWild = name[0] === wild;
  return [colour, spoken(name) + (isWild ? ", wild" : ""), ...corner, crown, pip(name, 48, 76, 35), isWild && star(17, 76, 24)];
}

// Without a name it lies face down. "=5h" is a joker that stands for that card. A card of the rank `wild` gets a star.
function drawCard(name, classes = "", wild = "") {
  const [kind, label, ...face] = name ? faceOf(name, wild) :
    ["back", "a hidden card", svg("rect", { x: 6, y: 6, width: 58, height: 88, rx: 4 }), shape("emblem", SUITS.d[2], 35, 50, 44)];
  const card = name[0] === "=" ? "Jk" : name;
  return svg("svg", { class: `card ${kind} ${classes}`, viewBox: "0 0 70 100", role: "img", "aria-label": label, "data-card": card }, ...face);
}

// Only for rummysim's own words, in which nothing but a card looks like one.
function withCards(text) {
  return text.split(/\b([2-9TJQKA][cdhs])\b/).map((part, place) =>
    place % 2 ? html("span", { class: `named ${colourOf(part)}` }, `${rankOf(part)}${SUITS[part[1]][1]}\ufe0e`) : part);
}
