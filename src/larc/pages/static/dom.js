"use strict";
// What every page shares. Children are nodes or plain text: nothing is ever parsed as HTML.

const DATA = JSON.parse(document.getElementById("data").textContent);
const COLORS = {
  target: "#00805e",
  contender: "#b36b00",
  destination: "#9b3fb5",
  picked: "#1d2430",
  score: "#d1342f",
  wrong: "#d1342f",
  plain: "#616b7a",
  anchors: ["#0f6cbd", "#0b7f94", "#5b4fc7", "#7a6a00"],
};

const $ = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const percent = (share) => `${Math.round(100 * share)}%`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// "a, b and 3 more"
function listing(names, most) {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${more.toLocaleString("en")} more` : "");
}

// The focus stays on the control at the same place in the list.
function refill(parent, children) {
  const controls = () => [...parent.querySelectorAll("button, [tabindex]")];
  const focused = controls().indexOf(document.activeElement);
  parent.replaceChildren(...children);
  if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus({ preventScroll: true });
}
