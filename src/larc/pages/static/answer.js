// An answer in words, and as marks on the room.

const MOST_NAMED = 8; // objects in a list
const MOST_LABELLED = 12; // objects in the picture
const MOST_KINDS = 20; // in a list of what the room has
const MOST_SCORES = 3; // under a step
const HEADINGS = { found: "Found", ambiguous: "Ambiguous", not_found: "Not found" };
const FRAMES = {
  intrinsic: "The sides are the object's own.",
  addressee: "The sides are the listener's.",
  viewer: "The sides are the speaker's; with no viewpoint, those of someone who faces the thing.",
};

const namesOf = (ids) => listing(ids.map((id) => view.nameOf(id)), MOST_NAMED);
const isAboutDestination = (answer) => answer.status !== "ambiguous" && answer.destination?.status === "ambiguous";

// The objects among which the answer's question asks
function candidatesOf(answer) {
  if (!answer?.question) return [];
  if (isAboutDestination(answer)) return answer.choices?.map(([id]) => id) ?? answer.destination.ids;
  return answer.contenders.map(([id]) => id);
}

// Only what may be acted on is green.
function answerMarks(answer) {
  const { status, members, contenders, destination, miss, anchors, pieces } = answer, marks = new Map();
  const mark = (id, color, note = "") => {
    const text = marks.size < MOST_LABELLED && view.nameOf(id) + note;
    if (!marks.has(id)) marks.set(id, { color, text, strength: 1 });
  };
  for (const [id, share] of contenders) mark(id, COLORS.contender, share === null ? "" : `: ${percent(share)}`);
  for (const id of members) mark(id, status === "found" ? COLORS.target : COLORS.contender);
  for (const id of candidatesOf(answer)) mark(id, COLORS.contender);
  for (const id of destination?.ids ?? []) mark(id, COLORS.destination, ": destination");
  if (miss !== null) mark(miss, COLORS.plain, ": nearest miss");
  const others = new Set([...pieces.map(([, id]) => id), ...anchors].filter((id) => id !== null && !marks.has(id)));
  [...others].forEach((id, index) => mark(id, COLORS.anchors[index % COLORS.anchors.length]));
  return marks;
}

function stepMarks({ scores }) {
  return new Map(scores.map(([id, score], rank) => {
    const text = rank < MOST_LABELLED && `${view.nameOf(id)}: ${score.toFixed(2)}`;
    return [id, { color: COLORS.score, strength: score, text }];
  }));
}

function inventory() {
  const counts = new Map();
  for (const { kind, isShell } of view.items) if (!isShell) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const commonestFirst = [...counts].sort((a, b) => b[1] - a[1]);
  const kinds = listing(commonestFirst.map(([kind, count]) => (count > 1 ? `${kind} (${count})` : kind)), MOST_KINDS);
  const regions = listing(view.regions.map(({ name }) => name), MOST_KINDS);
  return (kinds ? `The room has: ${kinds}.` : "The room is empty.") + (regions && ` Its regions: ${regions}.`);
}

function outcomeText({ status, reason, members, contenders, probability, isCorrected }) {
  if (status === "not_found") return reason;
  if (status === "ambiguous") {
    return contenders.length > 1 ? `${contenders.length} objects fit` : `it may be ${namesOf(members)}`;
  }
  if (members.length > 1) return `${members.length} objects: ${namesOf(members)}`;
  return namesOf(members) + (isCorrected ? "" : `, ${percent(probability)} likely`);
}

function commandText({ action, ids, status, destination }) {
  const doubted = (status, names) => ({ found: names, ambiguous: "(which?)", not_found: "(not found)" })[status];
  const place = destination ? [destination.relation, doubted(destination.status, namesOf(destination.ids))] : [];
  return [`“${action}”`, doubted(status, namesOf(ids)), ...place].join(" ");
}

function notesOn(answer, isFromCamera, canCorrect) {
  const { status, reason, unmet, ignored, frame, commands, destination } = answer;
  const best = answer.members[0] ?? answer.miss;
  const sides = isFromCamera && frame === "viewer" ? "The sides are as you see them." : FRAMES[frame];
  return [
    commands.length && `To do: ${commands.map(commandText).join("; then ")}.`,
    answer.followsUp && "This was read as going on from the earlier sentences.",
    answer.isCorrected && "This follows your correction.",
    status !== "not_found" && reason && `There is no answer: ${reason}.`,
    unmet.length && best && `Not true of ${view.nameOf(best)}: ${unmet.join("; ")}.`,
    ignored.length && `These words had no effect: ${ignored.join("; ")}.`,
    DATA.isLive && !isFromCamera && answer.program.includes("speaker()") && "To say where you are, tick the box above.",
    sides,
    (status === "not_found" || destination?.status === "not_found") && inventory(),
    canCorrect && status === "not_found" && "If it is there after all, click it, and correct the answer.",
  ].filter(Boolean);
}

function candidateButtons(answer, onChoose) {
  const candidates = candidatesOf(answer), words = new Map(answer.choices), shares = new Map(answer.contenders);
  const buttons = candidates.slice(0, MOST_NAMED).map((id) => {
    const details = [words.get(id), shares.get(id) && percent(shares.get(id))].filter(Boolean).join(", ");
    return element("button", { onclick: () => onChoose(id) }, view.nameOf(id), " ", element("small", {}, details));
  });
  const more = candidates.length - MOST_NAMED;
  return more > 0 ? [...buttons, element("span", { className: "soft" }, `and ${more} more in the room`)] : buttons;
}

function stepButton({ phrase, scores, value }, number, shown, onShow) {
  const best = listing(scores.map(([id, score]) => `${view.nameOf(id)} (${score.toFixed(2)})`), MOST_SCORES);
  const properties = { ariaPressed: number === shown, onclick: () => onShow(number === shown ? -1 : number) };
  const result = element("small", {}, value ?? (best || "nothing"));
  return element("button", properties, element("b", {}, `${number + 1}. `), phrase, result);
}

function earlierLine({ text, status, members, value }) {
  const outcome = value ?? (status === "found" ? namesOf(members) : HEADINGS[status].toLowerCase());
  return element("li", {}, text, element("span", { className: "soft" }, ` → ${outcome}`));
}

// Returns the marks. `step` is the number of the step whose scores are shown, or -1.
function renderAnswer({ answer, earlier, step, request }, { isFromCamera, onChoose, onShowStep }) {
  $("answer").hidden = $("reasoning").hidden = !answer;
  $("earlier").replaceChildren(...earlier.map(earlierLine));
  $("earlier").scrollTop = $("earlier").scrollHeight;
  if (!answer) return new Map();
  const marks = answerMarks(answer);
  $("sentence").replaceChildren(...answer.pieces.map(([text, id]) => {
    if (id === null) return text;
    const phrase = element("mark", { title: view.nameOf(id) }, text);
    phrase.style.background = marks.get(id).color;
    return phrase;
  }));
  $("value").textContent = answer.value ?? "";
  $("status").className = answer.status;
  $("status").replaceChildren(element("b", {}, HEADINGS[answer.status]), " ", outcomeText(answer));
  $("question").textContent = answer.question ?? "";
  $("advice").hidden = !(DATA.isLive && answer.question);
  refill($("contenders"), candidateButtons(answer, onChoose));
  const notes = notesOn(answer, isFromCamera, request !== null);
  $("notes").replaceChildren(...notes.map((note) => element("p", {}, note)));
  refill($("trace"), answer.trace.map((its, number) => stepButton(its, number, step, onShowStep)));
  $("program").textContent = answer.program;
  return answer.trace[step] ? stepMarks(answer.trace[step]) : marks;
}
