// Words in the picture, none over another. A place is a pixel, or null for what is out of the picture.

const LABEL = { font: "600 12px system-ui, sans-serif", height: 20 };
const NAME = { font: "11px system-ui, sans-serif", height: 14 };
const MOST_LETTERS = 40;

class Lettering {
  constructor(pen, pictureWidth) {
    Object.assign(this, { pen, pictureWidth, taken: [], labels: [] });
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  }

  // It stands above its place, and above other labels; near the top of the picture, below them.
  addLabel(text, place, color) {
    if (!place) return;
    const label = this.measured(text, [place[0], Math.max(place[1] - LABEL.height, LABEL.height / 2)], LABEL);
    const way = label.y < 4 * LABEL.height ? 1 : -1;
    while (this.collides(label, this.labels)) label.y += way * (LABEL.height + 1);
    this.taken.push(label, { x: place[0], y: place[1], width: LABEL.height, height: LABEL.height / 2 });
    this.labels.push({ ...label, color, place });
  }

  // It is left out if its place is taken.
  drawName(text, place) {
    const name = place && this.measured(text, place, NAME), { pen } = this;
    if (!name || this.collides(name, this.taken)) return;
    this.taken.push(name);
    Object.assign(pen, { fillStyle: COLORS.picked, strokeStyle: "#fffd", lineWidth: 3 });
    pen.strokeText(name.text, name.x, name.y);
    pen.fillText(name.text, name.x, name.y);
  }

  drawLabels() {
    const { pen } = this;
    pen.font = LABEL.font;
    for (const { y, color, place } of this.labels) {
      pen.fillStyle = color;
      pen.fillRect(place[0] - 0.5, y, 1, place[1] - y);
    }
    for (const { text, x, y, width, height, color } of this.labels) {
      pen.beginPath();
      pen.roundRect(x - width / 2, y - height / 2, width, height, 5);
      pen.fillStyle = color;
      pen.fill();
      pen.fillStyle = "#fff";
      pen.fillText(text, x, y + 1);
    }
  }

  measured(whole, [x, y], { font, height }) {
    const text = whole.length > MOST_LETTERS ? `${whole.slice(0, MOST_LETTERS - 1)}…` : whole;
    this.pen.font = font;
    const width = this.pen.measureText(text).width + height / 2;
    return { text, x: clamp(x, width / 2, this.pictureWidth - width / 2), y, width, height };
  }

  collides({ x, y, width, height }, others) {
    return others.some((other) =>
      Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - y) < (other.height + height) / 2);
  }
}
