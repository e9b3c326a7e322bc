// One room and a conversation about it. A saved page has no server, and only shows.

const state = {
  turns: [],
  request: null, // the number of the turn that a correction would be of
  earlier: DATA.earlier ?? [],
  answer: DATA.answer ?? null,
  step: -1,
  picked: null,
  corrections: [],
  command: "",
  savedAs: "",
};

const view = new RoomView(document.querySelector("main"), {
  onPick: reporting((id) => (DATA.isLive && candidatesOf(state.answer).includes(id) ? choose(id) : pick(id))),
  onSettled: reporting(async () => {
    if (DATA.isLive) remember();
    if ($("camera").checked) await lookAgain();
  }),
});

function showRoom(room) {
  const names = (items) => JSON.stringify(items.map(({ name }) => name));
  if (DATA.isLive && names(room.objects) !== names(view.items)) {
    $("objects").length = 1;
    $("objects").append(...room.objects.map(({ name }) => element("option", {}, name)));
  }
  view.load(room);
  $("title").textContent = room.id;
  document.title = `larc: ${DATA.answer?.text ?? room.id}`;
}

async function pick(id) {
  state.picked = id;
  $("description").textContent = $("taught").textContent = "";
  $("editor").hidden = true;
  render();
  if (id === null || !DATA.isLive) return;
  view.bringIntoView(view.byId.get(id).outline.middle ? [] : [id]);
  const reply = await describe(id);
  if (state.picked !== id) return;
  showBox(id, reply);
  $("picked").scrollIntoView({ block: "nearest" });
}

function showStep(number) {
  state.step = number;
  render();
}

function render() {
  const isFromCamera = Boolean(state.turns.at(-1)?.camera), onChoose = reporting(DATA.isLive ? choose : pick);
  view.show(renderAnswer(state, { isFromCamera, onChoose, onShowStep: showStep }), state.picked);
  if (!DATA.isLive) return;
  renderCorrections(state);
  $("objects").selectedIndex = 1 + view.items.findIndex(({ id }) => id === state.picked);
  $("picked").hidden = state.picked === null;
  $("forget").hidden = !state.answer;
  $("saved").textContent = state.savedAs && `Changes are saved in ${state.savedAs}. Open that file next time.`;
}

// The picture and the fields have their own use for the arrow keys.
document.onkeydown = (event) => {
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!move || !state.answer || event.target.closest("canvas, #object")) return;
  event.preventDefault();
  const isInTrace = event.target.closest("#trace");
  showStep(clamp(state.step + move, -1, state.answer.trace.length - 1));
  const button = $("trace").children[state.step];
  button?.scrollIntoView({ block: "nearest" });
  if (isInTrace) button?.focus();
};

if (DATA.isLive) {
  startLive();
} else {
  showRoom(DATA.room);
  view.resetCamera();
  view.setCamera(DATA.camera ?? view.camera.pose);
  render();
  if (!DATA.camera) view.bringIntoView([...view.marks.keys()]);
}
