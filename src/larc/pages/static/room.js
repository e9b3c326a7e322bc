// A room drawn on plain 2D canvases, so that it needs no GPU and no library.
// A mark is {color, strength from 0 to 1, text}. Marks are kept by the id of an object, or by the name of a region.

const SHADES = [1.15, 0.92, 0.8, 0.92, 0.8, 0.7]; // for each of FACES
const UNCOLORED = [215, 220, 228];
const LEAST_NAMED_AREA = 60; // pixels
const LEAST_SEEN_AREA = 120; // pixels; an answer that is smaller is brought nearer
const ANSWER_DISTANCE = 9; // metres; it is brought no nearer than this
const SETTLING = 150; // milliseconds without a move

class RoomView {
  constructor(parent, { onPick = () => {}, onSettled = () => {} } = {}) {
    this.under = element("canvas");
    this.over = element("canvas", { id: "room", tabIndex: 0, role: "application" });
    this.over.ariaLabel = "The room. Arrow keys turn it, with shift they move it, + and - zoom, and Home resets it.";
    parent.prepend(this.under, this.over);
    Object.assign(this, { onPick, onSettled, camera: new Camera(), marks: new Map(), picked: null, hovered: null });
    Object.assign(this, { points: null, showsNames: true });
    this.controls = new Controls(this);
    this.load({ objects: [], regions: [] });
    new ResizeObserver(() => this.draw()).observe(parent);
    $("reset").onclick = () => {
      this.resetCamera();
      this.moved();
    };
    $("names").onclick = () => {
      $("names").ariaPressed = this.showsNames = !this.showsNames;
      this.drawBoxes();
    };
  }

  // The camera and the points stay as they are, unless the room brings points of its own.
  load({ objects, regions, points, colors }) {
    this.items = objects.map((item) => ({ ...item, corners: corners(item.box) }));
    this.byId = new Map(this.items.map((item) => [item.id, item]));
    this.corners = this.items.length ? this.items.flatMap((item) => item.corners) : [[0, 0, 0]];
    const { low, high, middle } = bounds(this.corners);
    for (const item of this.items) {
      const [, , z, width, depth, height] = item.box;
      item.isCeiling = item.isShell && height < Math.min(width, depth) && z > middle[2] && z > low[2] + 1;
    }
    this.floor = low[2];
    this.regions = regions.map(({ name, outline }) => ({ name, corners: outline.map((at) => [...at, this.floor]) }));
    this.camera.radius = Math.max(Math.hypot(...plus(high, low, -1)) / 2, 1);
    if (points) this.points = new Points(points, colors);
    this.draw();
  }

  nameOf(id) {
    return this.byId.get(id)?.name ?? id;
  }

  resetCamera() {
    const yaws = this.items.map(({ box }) => box[6]).sort((a, b) => a - b);
    this.camera.set({ heading: (yaws[yaws.length >> 1] ?? 0) + 1.15, pitch: this.points ? 1.2 : 0.9 });
    this.camera.fit(this.corners);
    this.homePose = JSON.stringify(this.camera.pose);
  }

  setCamera(pose) {
    this.camera.set(pose);
    this.draw();
  }

  // Move the camera, without turning it, if any of the objects is out of the picture or too small to see.
  bringIntoView(ids) {
    const items = ids.map((id) => this.byId.get(id)).filter((item) => item && !item.isShell);
    const isCutOff = items.some((item) => item.corners.some((corner) => !this.camera.place(corner)));
    const isTiny = items.some((item) => item.outline.area < LEAST_SEEN_AREA) && this.camera.radius > ANSWER_DISTANCE;
    if (!isCutOff && !isTiny) return;
    this.camera.fit(items.flatMap((item) => item.corners), Math.min(this.camera.distance, ANSWER_DISTANCE));
    this.draw();
  }

  moved() {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.settling);
    this.frame = requestAnimationFrame(() => this.draw());
    this.settling = setTimeout(this.onSettled, SETTLING);
  }

  show(marks, picked = null) {
    Object.assign(this, { marks, picked });
    this.drawBoxes();
  }

  hover(id) {
    if (id === this.hovered) return;
    this.hovered = id;
    this.drawBoxes();
  }

  // A ceiling would hide the room, so it is drawn only when it is spoken of.
  get drawn() {
    return this.items.filter(({ id, isCeiling }) => !isCeiling || this.marks.has(id) || id === this.picked);
  }

  objectAt(x, y) {
    return objectUnder(this.items.filter((item) => !item.isCeiling), this.camera, x, y)?.id ?? null;
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.over, { camera } = this;
    const isResized = width !== camera.width || height !== camera.height;
    Object.assign(camera, { width, height });
    if (isResized && JSON.stringify(camera.pose) === this.homePose) this.resetCamera();
    for (const item of this.items) item.outline = outlineOf(item, camera);
    Object.assign(this.under, { width, height });
    Object.assign(this.over, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    if (this.points && width && height) this.under.getContext("2d").putImageData(this.points.image(camera), 0, 0);
    this.drawBoxes();
  }

  drawBoxes() {
    const pen = this.over.getContext("2d"), isMarked = ({ id }) => this.marks.has(id) || id === this.picked;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = "round";
    for (const region of this.regions) this.drawRegion(pen, region);
    const order = this.drawn.sort(
      (a, b) => b.isShell - a.isShell || isMarked(a) - isMarked(b) || b.outline.depth - a.outline.depth,
    );
    for (const item of order) this.drawBox(pen, item);
    pen.globalAlpha = 1;
    for (const [color, lineWidth] of [["#fff", 6], [COLORS.picked, 3]]) {
      Object.assign(pen, { strokeStyle: color, lineWidth });
      for (const { path } of this.byId.get(this.picked)?.outline.faces ?? []) pen.stroke(path);
    }
    this.drawWords(pen, order.reverse());
  }

  drawRegion(pen, { name, corners }) {
    const mark = this.marks.get(name);
    const path = pathOf(clipped(corners.map((corner) => this.camera.seen(corner)), this.camera));
    pen.save();
    pen.fillStyle = pen.strokeStyle = mark?.color ?? COLORS.plain;
    pen.setLineDash([6, 4]);
    pen.stroke(path);
    pen.globalAlpha = mark ? 0.25 : 0.05;
    pen.fill(path);
    pen.restore();
  }

  // While something is marked, the other boxes pale, so that no colour of their own is taken for a mark.
  drawBox(pen, { id, color, isShell, outline }) {
    const mark = this.marks.get(id), isFaint = isShell || this.points;
    const opacity = this.marks.size ? 0.25 : 0.8;
    Object.assign(pen, { strokeStyle: mark?.color ?? COLORS.plain, lineWidth: 1 + (mark?.strength ?? 0) });
    for (const { path, side } of outline.faces) {
      if (!isFaint) {
        pen.fillStyle = mark ? "#fff" : `rgb(${(color ?? UNCOLORED).map((channel) => channel * SHADES[side])})`;
        pen.globalAlpha = mark ? 0.5 : opacity;
        pen.fill(path);
      }
      if (mark) {
        pen.fillStyle = mark.color;
        pen.globalAlpha = (isShell ? 0.15 : side ? 0.65 : 0.5) * mark.strength;
        pen.fill(path);
      }
      pen.globalAlpha = mark ? 0.25 + 0.75 * mark.strength : isFaint ? 0.25 : 0.6;
      pen.stroke(path);
    }
  }

  // Labels come first. Plain names take what room is left, the nearest first.
  drawWords(pen, nearestFirst) {
    const lettering = new Lettering(pen, this.camera.width);
    const labels = new Map([...this.marks].filter(([, mark]) => mark.text));
    for (const [id, color] of [[this.picked, COLORS.picked], [this.hovered, COLORS.plain]]) {
      if (id !== null && !labels.has(id)) labels.set(id, { color, text: this.nameOf(id) });
    }
    for (const [id, { color, text }] of labels) lettering.addLabel(text, this.byId.get(id)?.outline.top, color);
    for (const { name, corners } of this.regions) {
      lettering.drawName(name.toUpperCase(), this.camera.place(bounds(corners).middle));
    }
    for (const { id, name, isShell, outline } of this.showsNames ? nearestFirst : []) {
      if (!isShell && !labels.has(id) && outline.area > LEAST_NAMED_AREA) lettering.drawName(name, outline.top);
    }
    lettering.drawLabels();
  }
}
