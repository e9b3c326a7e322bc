// The failures of an evaluation, each with its room.

const PAGE = 200;
const NO_ROOM = { objects: [], regions: [] };
const UNANSWERED = { not_found: "refused", unread: "not read" };

const view = new RoomView(document.querySelector("main"));
const state = { cause: "", shown: PAGE, open: undefined };
const nameIn = (failure, id) => DATA.rooms[failure.room].objects[id].name;

function chosenText(failure) {
  const doubt = failure.status === "ambiguous" ? " (unsure)" : "";
  return UNANSWERED[failure.status] ?? nameIn(failure, failure.chosen) + doubt;
}

function marksOf(failure) {
  const marks = new Map(), mark = (id, color) => marks.set(id, { color, strength: 1, text: nameIn(failure, id) });
  failure.anchors.forEach((id) => mark(id, COLORS.anchors[0]));
  if (failure.chosen !== null) mark(failure.chosen, COLORS.wrong);
  mark(failure.meant, COLORS.target);
  return marks;
}

function detailOf({ room, text, status, reason, program }) {
  const refusal = UNANSWERED[status] ? [element("p", { className: "error" }, `${UNANSWERED[status]}: ${reason}`)] : [];
  return [element("p", {}, element("b", {}, DATA.rooms[room].id), " ", text), ...refusal, element("code", {}, program)];
}

// With no failure, the picture is empty.
function show(failure) {
  const isOtherRoom = failure?.room !== state.open?.room;
  state.open = failure;
  $("detail").replaceChildren(...(failure ? detailOf(failure) : []));
  view.load(failure ? DATA.rooms[failure.room] : NO_ROOM);
  if (isOtherRoom) view.resetCamera();
  view.marks = failure ? marksOf(failure) : new Map();
  view.draw();
  view.bringIntoView([...view.marks.keys()]);
}

// The table is one stop for the Tab key, and the arrows move within it.
function row(failure, number, failures) {
  const cells = [failure.text, failure.cause, nameIn(failure, failure.meant), chosenText(failure)];
  const isOpen = failure === state.open;
  const open = (other) => {
    show(failures[other]);
    render();
    $("rows").children[other].focus();
  };
  const onkeydown = (event) => {
    const other = { ArrowDown: number + 1, ArrowUp: number - 1, Home: 0, End: failures.length - 1 }[event.key];
    if (!failures[other]) return;
    event.preventDefault();
    open(other);
  };
  const properties = { ariaSelected: isOpen, tabIndex: isOpen ? 0 : -1, onclick: () => open(number), onkeydown };
  return element("tr", properties, ...cells.map((text) => element("td", {}, text)));
}

function isMatch(failure, words, relation) {
  const parts = [failure.text, DATA.rooms[failure.room].id, nameIn(failure, failure.meant), chosenText(failure)];
  const text = parts.join(" ").toLowerCase();
  return (!relation || failure.relation === relation) && words.every((word) => text.includes(word));
}

function render() {
  const words = $("filter").value.toLowerCase().split(/\s+/);
  const matching = DATA.failures.filter((failure) => isMatch(failure, words, $("relation").value));
  const withCause = (cause) => matching.filter((failure) => !cause || failure.cause === cause);
  const kept = withCause(state.cause), listed = kept.slice(0, state.shown);
  refill($("causes"), ["", ...DATA.causes].map((cause) => {
    const properties = { ariaPressed: cause === state.cause, onclick: () => refilter({ cause }) };
    return element("button", properties, `${cause || "all"}: ${withCause(cause).length.toLocaleString("en")}`);
  }));
  if (!listed.includes(state.open)) show(listed[0]);
  const none = DATA.failures.length ? "No failure matches. Clear the filter, or choose another cause." : "No failures.";
  $("count").textContent = kept.length ? `Showing ${listed.length} of ${kept.length.toLocaleString("en")}` : none;
  $("rows").replaceChildren(...listed.map(row));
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
