// Making corrections, listing them, and undoing them.

// The last sentence that means the same without those before it
const requestTurn = () => state.turns[state.request];

async function correct() {
  const turn = requestTurn();
  await call("correct", { turn, id: state.picked });
  await converse(() => [...state.turns.slice(0, state.request), turn]);
  $("taught").textContent = "Saved. It holds from now on, and is listed below.";
  $("objects").focus({ preventScroll: true });
}

async function undo(key) {
  await call("undo", { key });
  $("taught").textContent = "";
  await refresh();
}

function correctionLine({ key, text, id, isViewed, lapse }) {
  const remarks = [isViewed && "Seen from that side.", lapse && `It does not hold, as ${lapse}.`];
  const words = element("span", { className: lapse ? "soft" : "" }, `“${text}” means ${view.nameOf(id)}`);
  words.append(element("small", {}, remarks.filter(Boolean).join(" ")));
  const button = element("button", { onclick: reporting(() => undo(key)), ariaLabel: `Undo “${text}”` }, "Undo");
  return element("li", {}, words, button);
}

function renderCorrections({ answer, picked, corrections, command }) {
  const turn = answer && picked !== null && requestTurn();
  $("teaching").hidden = !turn || (answer.isCorrected && !answer.followsUp && answer.members[0] === picked);
  $("lesson").textContent = turn ? `“${turn.text}” will mean ${view.nameOf(picked)}` : "";
  $("kept").hidden = !corrections.length;
  refill($("corrections"), corrections.map(correctionLine));
  $("command").textContent = command;
}
