"use strict";
// A room drawn on plain 2D canvases, so that it needs no GPU and no library.

const DATA = JSON.parse(document.getElementById("data").textContent);
const COLORS = {
  target: "#00805e", contender: "#c77700", picked: "#1d2430", score: "#d1342f", wrong: "#d1342f",
  anchors: ["#0f6cbd", "#9b3fb5", "#b5403f", "#0b7f94", "#7a6a00"],
};
const FACES = [[0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7], [4, 5, 6, 7], [3, 2, 1, 0]];
const $ = (id) => document.getElementById(id);

// Children are nodes or plain text: nothing is ever parsed as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const bytes = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function corners([x, y, z, width, depth, height, yaw]) {
  const cos = Math.cos(yaw), sin = Math.sin(yaw);
  return [-1, 1].flatMap((up) => [[1, 1], [-1, 1], [-1, -1], [1, -1]].map(([a, b]) => [
    x + (a * width * cos - b * depth * sin) / 2, y + (a * width * sin + b * depth * cos) / 2, z + (up * height) / 2,
  ]));
}

class RoomView {
  constructor(parent, { onPick = () => {}, onMoved = () => {} } = {}) {
    [this.under, this.over] = [element("canvas"), element("canvas", { id: "room" })];
    parent.prepend(this.under, this.over);
    Object.assign(this, { marks: new Map(), boxes: [], onPick, onMoved });
    this.listen();
    new ResizeObserver(() => this.draw()).observe(parent);
  }

  load(room) {
    this.names = room.names;
    this.boxes = room.boxes.map(corners);
    // Walls, floors and ceilings are outlined only, and are picked last.
    this.isShell = room.boxes.map((box) => {
      const [thin, broad, long] = box.slice(3, 6).sort((a, b) => a - b);
      return thin < Math.max(0.5, broad / 5) && broad > 1.4 && long > 2.2;
    });
    this.points = room.points && new Float32Array(bytes(room.points).buffer);
    this.tints = this.points && this.tinted(room.colors && bytes(room.colors));
    this.radius = this.boxes.flat().reduce((most, corner) => Math.max(most, Math.hypot(...corner)), 1);
    const yaws = room.boxes.map((box) => box[6]).sort((a, b) => a - b);
    Object.assign(this, { heading: yaws[yaws.length >> 1] + 1.15, pitch: this.points ? 1.2 : 0.9, distance: 3.1 * this.radius, focus: [0, 0, 0] });
    this.draw();
  }

  tinted(colors) {
    const heights = this.points.filter((_, index) => index % 3 === 2), floor = heights.reduce((a, b) => Math.min(a, b));
    return Uint32Array.from(heights, (z, index) => {
      const rise = clamp((z - floor) / 2, 0, 1);
      const [red, green, blue] = colors
        ? [0, 1, 2].map((channel) => 255 * (colors[3 * index + channel] / 255) ** 0.7)
        : [215 - 150 * rise, 212 - 125 * rise, 205 - 85 * rise];
      return (255 << 24) | (blue << 16) | (green << 8) | red;
    });
  }

  // `marks` maps an object's position to its color, its strength from 0 to 1, and any text to show.
  show(marks) {
    this.marks = marks;
    this.drawBoxes();
  }

  // Far behind the camera, so that this viewer's left is the screen's left everywhere in the room.
  viewer() {
    return [-20 * this.radius * Math.cos(this.heading), -20 * this.radius * Math.sin(this.heading), 0];
  }

  draw() {
    if (!this.boxes.length) return;
    const { clientWidth: width, clientHeight: height } = this.over;
    const cos = Math.cos(this.heading), sin = Math.sin(this.heading), level = Math.cos(this.pitch), dip = Math.sin(this.pitch);
    const scale = 1.65 * Math.min(width, height), [fx, fy, fz] = this.focus, out = [0, 0, 0];
    this.project = (x, y, z) => {
      const ahead = (x - fx) * cos + (y - fy) * sin;
      out[2] = Math.max(this.distance + ahead * level - (z - fz) * dip, 0.05);
      out[0] = width / 2 + (scale * ((x - fx) * sin - (y - fy) * cos)) / out[2];
      out[1] = height / 2 - (scale * (ahead * dip + (z - fz) * level)) / out[2];
      return out;
    };
    this.outlines = this.boxes.map((box) => {
      const flat = box.map((corner) => [...this.project(...corner)]), faces = [], path = new Path2D();
      let area = 0;
      for (const face of FACES) {
        const shape = face.map((corner) => flat[corner]), its = new Path2D();
        const turn = shape.reduce((sum, [x, y], at) => sum + x * shape[(at + 1) % 4][1] - y * shape[(at + 1) % 4][0], 0);
        if (turn > 0) continue; // it faces away
        shape.forEach(([x, y]) => its.lineTo(x, y));
        its.closePath();
        faces.push({ path: its, isTop: face === FACES[4] });
        path.addPath(its);
        area -= turn;
      }
      const mean = (axis, from = 0) => flat.slice(from).reduce((sum, corner) => sum + corner[axis], 0) / (8 - from);
      return { faces, path, area, depth: mean(2), top: [mean(0, 4), mean(1, 4)], middle: [mean(0), mean(1)] };
    });
    Object.assign(this.under, { width, height });
    Object.assign(this.over, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    if (this.points && width && height) this.drawPoints(width, height, scale);
    this.drawBoxes();
  }

  drawPoints(width, height, scale) {
    const image = new ImageData(width, height), pixels = new Uint32Array(image.data.buffer);
    const nearest = new Float32Array(width * height).fill(Infinity), points = this.points;
    for (let index = 0; index < this.tints.length; index++) {
      const at = this.project(points[3 * index], points[3 * index + 1], points[3 * index + 2]), depth = at[2];
      const size = clamp(Math.round((0.07 * scale) / depth), 1, 14), left = (at[0] - size / 2) | 0, top = (at[1] - size / 2) | 0;
      if (left < 0 || top < 0 || left + size > width || top + size > height) continue;
      for (let row = top; row < top + size; row++) {
        for (let pixel = row * width + left, end = pixel + size; pixel < end; pixel++) {
          if (depth < nearest[pixel]) {
            nearest[pixel] = depth;
            pixels[pixel] = this.tints[index];
          }
        }
      }
    }
    this.under.getContext("2d").putImageData(image, 0, 0);
  }

  drawBoxes() {
    if (!this.outlines) return;
    const pen = this.over.getContext("2d");
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = "round";
    const order = [...this.outlines.keys()].sort((a, b) =>
      this.marks.has(a) - this.marks.has(b) || this.isShell[b] - this.isShell[a] || this.outlines[b].depth - this.outlines[a].depth);
    for (const position of order) {
      const mark = this.marks.get(position), { faces, path } = this.outlines[position], isShell = this.isShell[position];
      for (const face of mark || !(this.points || isShell) ? faces : []) {
        pen.fillStyle = mark ? mark.color : face.isTop ? "#ffffff" : "#cfd4dc";
        pen.globalAlpha = mark ? (isShell ? 0.15 : face.isTop ? 0.45 : 0.6) * mark.strength : 0.6;
        pen.fill(face.path);
      }
      pen.strokeStyle = mark ? mark.color : "#6b7585";
      pen.globalAlpha = mark ? 0.25 + 0.75 * mark.strength : isShell || this.points ? 0.25 : 0.7;
      pen.lineWidth = mark ? 1 + mark.strength : 1;
      pen.stroke(path);
    }
    pen.globalAlpha = 1;
    this.drawLabels(pen);
  }

  drawLabels(pen) {
    const taken = [], labels = [...this.marks].filter(([, mark]) => mark.text);
    if (this.hovered >= 0 && !this.marks.get(this.hovered)?.text) labels.push([this.hovered, { color: "#616b7a", text: this.names[this.hovered] }]);
    Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    for (const [position, { color, text }] of labels) {
      const shown = text.length > 44 ? `${text.slice(0, 43)}…` : text, width = pen.measureText(shown).width + 12;
      let [x, y] = this.outlines[position].top;
      for (y -= 20; taken.some((other) => Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - y) < 20); ) y -= 21;
      taken.push({ x, y, width, shown, color });
      pen.fillStyle = color;
      pen.fillRect(x - 0.5, y, 1, this.outlines[position].top[1] - y);
    }
    for (const { x, y, width, shown, color } of taken) {
      pen.beginPath();
      pen.roundRect(x - width / 2, y - 10, width, 20, 5);
      pen.fillStyle = color;
      pen.fill();
      pen.fillStyle = "#fff";
      pen.fillText(shown, x, y + 1);
    }
  }

  // The smallest object under the pointer, so that a cup can be picked on its table; or -1.
  objectAt(x, y) {
    const pen = this.under.getContext("2d");
    const under = [...this.outlines.keys()].filter((position) => pen.isPointInPath(this.outlines[position].path, x, y));
    return under.sort((a, b) => this.isShell[a] - this.isShell[b] || this.outlines[a].area - this.outlines[b].area)[0] ?? -1;
  }

  listen() {
    let travelled = null, frame = 0;
    const redraw = () => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => this.draw());
    };
    this.over.oncontextmenu = (event) => event.preventDefault();
    this.over.onpointerdown = (event) => {
      travelled = 0;
      this.over.setPointerCapture(event.pointerId);
    };
    this.over.onpointermove = ({ movementX: right, movementY: down, buttons, shiftKey, offsetX, offsetY }) => {
      if (!this.outlines) return;
      if (travelled === null) {
        const hovered = this.objectAt(offsetX, offsetY);
        if (hovered !== this.hovered) {
          this.hovered = hovered;
          this.drawBoxes();
        }
        return;
      }
      travelled += Math.hypot(right, down);
      if (buttons > 1 || shiftKey) {
        const step = this.distance / 1200, cos = Math.cos(this.heading), sin = Math.sin(this.heading);
        this.focus[0] += step * (down * cos - right * sin);
        this.focus[1] += step * (down * sin + right * cos);
      } else {
        this.heading -= right / 180;
        this.pitch = clamp(this.pitch + down / 180, 0.05, Math.PI / 2);
      }
      redraw();
    };
    this.over.onpointerup = (event) => {
      if (this.outlines && travelled < 4) this.onPick(this.objectAt(event.offsetX, event.offsetY));
      else this.onMoved();
      travelled = null;
    };
    this.over.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.distance = clamp(this.distance * Math.exp(event.deltaY / 800), 1, 10 * this.radius);
      redraw();
    });
  }
}
