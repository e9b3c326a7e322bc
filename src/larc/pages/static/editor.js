// Changing, adding and deleting boxes, in the scene's own axes and units.

const NUDGE = 0.05; // metres, for each press of a field's arrow
const DEGREES = 180 / Math.PI;

const editor = { id: null, shown: null, deleted: null };
const vectorInputs = (name) => [...document.getElementsByName(name)];

// "owner: Tom" a line
function readAttributes(text) {
  return Object.fromEntries(text.split("\n").filter((line) => line.trim()).map((line) => {
    const [, name, value] = line.match(/^\s*([^:=]+?)\s*[:=]\s*(.*?)\s*$/) ?? [];
    if (!name) throw new Error(`Write each attribute as a name and a value, such as "owner: Tom", not "${line}".`);
    const isPlain = ["true", "false"].includes(value) || (Number.isFinite(+value) && String(+value) === value);
    return [name.toLowerCase(), isPlain ? JSON.parse(value) : value];
  }));
}

function formFields() {
  const vector = (name) => vectorInputs(name).map((input) => input.valueAsNumber);
  const fields = { center: vector("center"), size: vector("size"), yaw: $("yaw").valueAsNumber / DEGREES };
  if ([...fields.center, ...fields.size, fields.yaw].some(Number.isNaN)) throw new Error("Fill in every number.");
  const words = { label: $("label").value.trim() || null, region: $("region").value.trim() || null };
  return { ...readAttributes($("attributes").value), ...fields, ...words };
}

function showBox(id, { record, attributes, metres }) {
  for (const name of ["center", "size"]) {
    vectorInputs(name).forEach((input, axis) => {
      input.setAttribute("value", record[name][axis]); // steps are counted from here
      Object.assign(input, { value: record[name][axis], step: +(NUDGE / metres).toPrecision(1) });
    });
  }
  $("yaw").value = +((record.yaw ?? 0) * DEGREES).toFixed(1);
  $("label").value = record.label ?? "";
  $("region").value = record.region ?? "";
  $("attributes").value = Object.entries(attributes).map((pair) => pair.join(": ")).join("\n");
  $("regions").replaceChildren(...view.regions.map(({ name }) => element("option", { value: name })));
  Object.assign(editor, { id, shown: formFields() });
  $("editor").hidden = false;
}

// Only what was changed is sent, so that the rest keeps its every digit. Null clears a field.
async function applyBox() {
  const { id, shown } = editor, fields = formFields();
  const names = Object.keys({ ...shown, ...fields });
  const changed = names.filter((name) => JSON.stringify(shown[name]) !== JSON.stringify(fields[name]));
  if (!changed.length) return;
  const record = Object.fromEntries(changed.map((name) => [name, fields[name] ?? null]));
  if ("label" in record) record.score = null; // a name that the user gives is certain
  await call("edit", { update: { objects: [{ ...record, id }] } });
  if (editor.id === id) editor.shown = fields;
  await refresh();
  if (state.picked === id) await describe(id);
}

async function addBox() {
  const { camera, floor } = view, reach = (floor - camera.eye[2]) / camera.ahead[2];
  const at = camera.pitch > Math.PI / 6 && reach > 0 ? plus(camera.eye, camera.ahead, reach) : camera.focus;
  const { id } = await call("add", { at: [at[0], at[1], floor] });
  await refresh();
  await pick(id);
  $("editor").open = true;
  $("label").focus();
}

async function deleteBox() {
  const { id } = editor, name = view.nameOf(id);
  const { record } = await call("pick", { id });
  await call("edit", { update: { removed: [id] } });
  editor.deleted = record;
  Object.assign($("restore"), { hidden: false, textContent: `Bring back ${name}` });
  await refresh();
  $("restore").focus();
}

async function restoreBox() {
  await call("edit", { update: { objects: [editor.deleted] } });
  $("restore").hidden = true;
  await refresh();
  await pick(String(editor.deleted.id));
}

function startEditor() {
  $("box").onchange = reporting(applyBox);
  $("box").onsubmit = (event) => event.preventDefault();
  $("add").onclick = reporting(addBox);
  $("delete").onclick = reporting(deleteBox);
  $("restore").onclick = reporting(restoreBox);
}
