// The page's side of `larc view`: asking, following the room as it changes, and outlasting a reload.

const RETRY = 1000; // milliseconds
const PAUSE = 100; // milliseconds between updates, however quickly the room changes
const STOPPED = "larc view has stopped. Start it again on this port, and the page will go on.";

const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const live = { run: "", version: 0, roomId: null, queue: Promise.resolve() };

async function call(name, fields) {
  const response = await fetch(`viewer/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${location.hash.slice(1)}` },
    body: JSON.stringify({ run: live.run, version: live.version, ...fields }),
  }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (!reply) throw new Error(STOPPED);
  if (response.status === 401) throw new Error("Open the whole address that larc view printed.");
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

// A handler whose failure is shown to the user
function reporting(handle) {
  return async (...values) => {
    $("error").textContent = "";
    try {
      await handle(...values);
    } catch (error) {
      $("error").textContent = error.message;
    }
  };
}

// What a tab keeps across a reload. The browser may forbid that.
function remember() {
  const { turns, picked } = state;
  const kept = { turns, picked, run: live.run, pose: view.camera.pose, isFromCamera: $("camera").checked };
  try {
    if (live.run) sessionStorage.setItem(`larc ${live.roomId}`, JSON.stringify(kept));
  } catch {}
}

function recalled(roomId) {
  try {
    return JSON.parse(sessionStorage.getItem(`larc ${roomId}`));
  } catch {
    return null;
  }
}

function takeRoom(room) {
  const isOtherRoom = room.id !== live.roomId, kept = isOtherRoom ? recalled(room.id) : { ...state, run: live.run };
  if (room.run !== live.run) view.points = null;
  Object.assign(live, { run: room.run, version: room.version, roomId: room.id });
  Object.assign(state, { turns: kept?.turns ?? [], picked: kept?.picked ?? null });
  showRoom(room);
  if (isOtherRoom) {
    $("camera").checked = kept?.isFromCamera ?? false;
    $("text").value ||= state.turns.findLast(({ text }) => text)?.text ?? "";
    view.resetCamera();
    view.setCamera(kept?.pose ?? view.camera.pose);
  }
  if (kept?.run !== room.run) {
    // After a restart, an id may be another object's, so nothing stays that names one.
    Object.assign(state, { picked: null, turns: state.turns.filter(({ text }) => text) });
    $("restore").hidden = true;
  }
  if (!view.byId.has(state.picked)) state.picked = null;
}

// Calls take their turns, so that a late reply never replaces a newer one. `turnsNow` gives the conversation.
function answerTo(turnsNow, isNew = false) {
  const done = live.queue.then(async () => {
    if (!live.run) takeRoom((await call("ask")).room);
    const turns = turnsNow().slice(-DATA.mostTurns), { run } = live;
    const { room, ...reply } = await call("ask", { turns, isNew });
    Object.assign(state, reply, { turns });
    if (room) takeRoom(room);
    if (run !== live.run) Object.assign(state, await call("ask", { turns: state.turns }));
    render();
    remember();
  });
  live.queue = done.catch(() => {});
  return done;
}

const refresh = () => answerTo(() => state.turns);

async function converse(turnsNow) {
  state.step = -1;
  await answerTo(turnsNow, true);
  view.bringIntoView([...view.marks.keys()]);
  $("answer").scrollIntoView({ block: "nearest" });
  remember();
}

const viewpoint = () => ($("camera").checked ? view.camera.viewpoint : null);

// A sentence that is said again takes its own place.
async function ask(text) {
  const before = () => (state.turns.at(-1)?.text === text ? state.turns.slice(0, -1) : state.turns);
  if (state.picked !== null) await pick(null);
  await converse(() => [...before(), { text, camera: viewpoint() }]);
}

async function choose(id) {
  const isPlace = isAboutDestination(state.answer);
  await converse(() => [...state.turns, { choice: id }]);
  await pick(isPlace ? null : id);
}

// The last sentence is seen from where the camera now is.
async function lookAgain() {
  const seenAnew = (turn) => (turn.text ? { ...turn, camera: viewpoint() } : turn);
  await answerTo(() => [...state.turns.slice(0, -1), ...state.turns.slice(-1).map(seenAnew)]);
}

async function describe(id) {
  const reply = await call("pick", { id });
  if (state.picked === id) $("description").textContent = reply.description;
  return reply;
}

async function savePage() {
  const { page } = await call("save_page", { turns: state.turns, camera: view.camera.pose });
  const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  element("a", { href, download: "answer.html" }).click();
}

async function watch() {
  for (let isFirst = true; ; ) {
    try {
      if (isFirst || (await call("watch")).hasChanged) await refresh();
      if (isFirst) await pick(state.picked);
      isFirst = false;
      $("connection").textContent = "";
      await pause(PAUSE);
    } catch (error) {
      $("connection").textContent = error.message;
      await pause(RETRY);
    }
  }
}

function startLive() {
  $("ask").hidden = $("options").hidden = $("object").hidden = $("save").hidden = false;
  $("ask").onsubmit = (event) => {
    event.preventDefault();
    reporting(ask)($("text").value);
    $("text").select();
  };
  $("camera").onchange = reporting(lookAgain);
  $("forget").onclick = reporting(async () => {
    await converse(() => []);
    $("text").focus();
  });
  $("objects").onchange = reporting(() => pick(view.items[$("objects").selectedIndex - 1]?.id ?? null));
  $("teach").onclick = reporting(correct);
  $("save").onclick = reporting(savePage);
  startEditor();
  addEventListener("pagehide", remember);
  $("text").focus();
  watch();
}
