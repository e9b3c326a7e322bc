// The failures of an evaluation, each with its room.

const PAGE = 200;
const view = new RoomView(document.querySelector("main"));
const state = { cause: "", shown: PAGE, open: null };
const name = (failure, position) => (position === null ? "" : DATA.rooms[failure.room].names[position]);

function show(failure) {
  state.open = failure;
  const marks = new Map(), mark = (position, color) => marks.set(position, { color, strength: 1, text: name(failure, position) });
  failure.anchors.forEach((position) => mark(position, COLORS.anchors[0]));
  if (failure.chosen !== null) mark(failure.chosen, COLORS.wrong);
  mark(failure.meant, COLORS.target);
  view.marks = marks;
  view.load(DATA.rooms[failure.room]);
  $("detail").replaceChildren(
    element("b", {}, DATA.rooms[failure.room].id), element("p", {}, failure.text), element("code", {}, failure.program));
}

function row(failure) {
  const cells = [failure.text, failure.cause, name(failure, failure.meant), name(failure, failure.chosen)];
  const made = element("tr", { ariaSelected: failure === state.open }, ...cells.map((text) => element("td", {}, text)));
  made.onclick = () => {
    show(failure);
    render();
  };
  return made;
}

function render() {
  const words = $("filter").value.toLowerCase().split(/\s+/), relation = $("relation").value;
  const matching = DATA.failures.filter((failure) => {
    const text = [failure.text, DATA.rooms[failure.room].id, name(failure, failure.meant), name(failure, failure.chosen)].join(" ");
    return (!relation || failure.relation === relation) && words.every((word) => text.toLowerCase().includes(word));
  });
  const withCause = (cause) => matching.filter((failure) => !cause || failure.cause === cause), kept = withCause(state.cause);
  $("causes").replaceChildren(...["", ...DATA.causes].map((cause) => element(
    "button", { ariaPressed: cause === state.cause, onclick: () => refilter({ cause }) },
    `${cause || "all"}: ${withCause(cause).length.toLocaleString("en")}`)));
  if (kept.length && !kept.includes(state.open)) show(kept[0]);
  $("count").textContent = `Showing ${Math.min(state.shown, kept.length)} of ${kept.length.toLocaleString("en")} failures`;
  $("rows").replaceChildren(...kept.slice(0, state.shown).map(row));
  $("more").hidden = kept.length <= state.shown;
}

function refilter(changes) {
  Object.assign(state, { shown: PAGE }, changes);
  render();
}

const relations = [...new Set(DATA.failures.map((failure) => failure.relation))].filter(Boolean).sort();
$("relation").append(...relations.map((relation) => element("option", { value: relation }, relation)));
$("relation").hidden = !relations.length;
$("title").textContent = DATA.title;
$("protocol").textContent = DATA.protocol;
$("filter").oninput = $("relation").onchange = () => refilter({});
$("more").onclick = () => refilter({ shown: state.shown + PAGE });
document.title = "larc: failures";
render();
