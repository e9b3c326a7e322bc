// One room and its latest answer. With a server behind it, it also asks, describes and teaches.

const names = DATA.room.names;
const state = { answer: null, step: -1, picked: -1, asked: 0 };
const view = new RoomView(document.querySelector("main"), {
  onPick: (position) => DATA.live && pick(position),
  onMoved: () => $("camera").checked && state.answer?.frame && ask(state.answer.text),
});
const percent = (share) => `${Math.round(100 * share)}%`;

async function call(path, request) {
  $("error").textContent = "";
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
  const response = await fetch(path, options).catch(() => null);
  return response ? response.json() : { error: "larc view has stopped; start it again" };
}

async function ask(text) {
  const number = ++state.asked;
  const reply = await call("ground", { text, viewer: $("camera").checked ? view.viewer() : null });
  if (number !== state.asked) return;
  $("error").textContent = reply.error ?? "";
  state.answer = reply.error ? null : reply;
  state.step = -1;
  pick(-1);
}

async function pick(position) {
  $("objects").value = state.picked = position;
  $("description").textContent = $("taught").textContent = "";
  render();
  if (position < 0) return;
  const reply = await call("describe", { object: position });
  if (state.picked === position) $("description").textContent = reply.error ?? `“${reply.text}”`;
}

async function teach() {
  $("teach").hidden = true;
  const reply = await call("teach", { text: state.answer.text, object: state.picked });
  $("error").textContent = reply.error ?? "";
  if (!reply.error) $("taught").replaceChildren(`Saved. To learn from your ${reply.rows}, run `, element("code", {}, reply.command));
}

function answerMarks({ target, members, contenders, anchors, pieces }) {
  const marks = new Map();
  const mark = (position, color, text = names[position]) => marks.has(position) || marks.set(position, { color, text, strength: 1 });
  for (const [position, share] of contenders.slice(0, 12)) {
    mark(position, position === target ? COLORS.target : COLORS.contender, `${names[position]}: ${percent(share)}`);
  }
  for (const position of members) mark(position, COLORS.target);
  const others = new Set([...pieces.map(([, position]) => position), ...anchors].filter((at) => at !== null && !marks.has(at)));
  [...others].forEach((position, index) => mark(position, COLORS.anchors[index % COLORS.anchors.length]));
  return marks;
}

function stepMarks({ scores }) {
  return new Map(scores.map(([position, score], rank) => [
    position, { color: COLORS.score, strength: score, text: rank < 8 && `${names[position]}: ${score.toFixed(2)}` },
  ]));
}

function stepButton({ op, concept, inputs, scores }, number) {
  const sources = inputs.map((source) => `step ${source + 1}`), joined = sources.slice(1).join(" and ");
  const words = !concept ? `${op} ${sources.join(", ")}` : !inputs.length ? concept : `${sources[0]}, ${concept} ${joined}`;
  const best = scores.slice(0, 3).map(([position, score]) => `${names[position]} (${score.toFixed(2)})`);
  const button = element("button", { ariaPressed: number === state.step },
    element("b", {}, `${number + 1}. `), words, element("small", {}, best.join(", ") || "nothing"));
  button.onclick = () => showStep(number === state.step ? -1 : number);
  return button;
}

function showStep(number) {
  state.step = number;
  render();
}

function render() {
  const { answer, step, picked } = state;
  let marks = new Map();
  $("answer").hidden = $("reasoning").hidden = !answer;
  $("teach").hidden = !answer || picked < 0;
  if (answer) {
    marks = answerMarks(answer);
    $("sentence").replaceChildren(...answer.pieces.map(([text, position]) => {
      if (position === null) return text;
      const phrase = element("mark", { title: names[position] }, text);
      phrase.style.background = marks.get(position).color;
      return phrase;
    }));
    const heading = { found: "Found", ambiguous: "Ambiguous", not_found: "Not found" }[answer.status];
    const outcome = answer.reason ?? `${(answer.members.length ? answer.members : [answer.target]).map((position) => names[position]).join(", ")}, ${percent(answer.probability)} likely`;
    $("status").className = answer.status;
    $("status").replaceChildren(element("b", {}, heading), " ", outcome);
    if (answer.value !== null) $("status").append(" ", element("b", {}, `Answer: ${typeof answer.value === "boolean" ? (answer.value ? "yes" : "no") : answer.value}`));
    $("contenders").replaceChildren(...answer.contenders.slice(0, 12).map(([position, share]) =>
      element("button", { onclick: () => DATA.live && pick(position) }, `${names[position]}: ${percent(share)}`)));
    const notes = [answer.unmet.length && `Not true of it: ${answer.unmet.join(", ")}.`,
      answer.ignored.length && `Ignored: ${answer.ignored.join(", ")}.`, answer.frame && `Frame: ${answer.frame}.`];
    $("notes").textContent = notes.filter(Boolean).join(" ");
    $("trace").replaceChildren(...answer.trace.map(stepButton));
    $("program").textContent = answer.program;
    if (step >= 0) marks = stepMarks(answer.trace[step]);
  }
  if (picked >= 0 && !marks.has(picked)) marks.set(picked, { color: COLORS.picked, strength: 0.6, text: names[picked] });
  view.show(marks);
}

$("title").textContent = DATA.room.id;
document.title = `larc: ${DATA.answer?.text ?? DATA.room.id}`;
$("ask").hidden = $("object").hidden = !DATA.live;
$("objects").append(...names.map((name, position) => element("option", { value: position }, name)));
$("objects").onchange = () => pick(Number($("objects").value));
$("teach").onclick = teach;
$("camera").onchange = () => state.answer?.frame && ask(state.answer.text);
$("ask").onsubmit = (event) => {
  event.preventDefault();
  ask($("text").value);
};
document.onkeydown = ({ key, target }) => {
  const move = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (move && state.answer && target !== $("objects")) showStep(clamp(state.step + move, -1, state.answer.trace.length - 1));
};
if (DATA.live) $("text").focus();
state.answer = DATA.answer ?? null;
view.load(DATA.room);
render();
