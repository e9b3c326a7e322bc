// A camera that circles a point, and looks at it.

const NEAREST = 0.05; // metres; whatever is nearer, or behind, is cut away
const FOCAL_LENGTH = 1.65; // times the picture's shorter side
const CLOSEST = 0.5; // metres from the focus
const FLATTEST = 0.05; // radians of pitch
const FRAME_MARGIN = 28; // pixels
const FIT_ROUNDS = 4;

const plus = (a, b, times = 1) => a.map((value, axis) => value + times * b[axis]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

function bounds(points) {
  const extreme = (choose) => points.reduce((most, point) => most.map((value, axis) => choose(value, point[axis])));
  const low = extreme(Math.min), high = extreme(Math.max);
  return { low, high, middle: low.map((value, axis) => (value + high[axis]) / 2) };
}

class Camera {
  constructor() {
    Object.assign(this, { width: 0, height: 0, radius: 1 });
    this.set({ heading: 0, pitch: 1, distance: 10, focus: [0, 0, 0] });
  }

  get pose() {
    const { heading, pitch, distance, focus } = this;
    return { heading, pitch, distance, focus };
  }

  get scale() {
    return FOCAL_LENGTH * Math.min(this.width, this.height);
  }

  set(pose) {
    Object.assign(this, pose);
    const cos = Math.cos(this.heading), sin = Math.sin(this.heading);
    const level = Math.cos(this.pitch), dip = Math.sin(this.pitch);
    this.right = [sin, -cos, 0];
    this.up = [cos * dip, sin * dip, level];
    this.ahead = [cos * level, sin * level, -dip];
    this.eye = plus(this.focus, this.ahead, -this.distance);
  }

  // A point's metres to the right, up and ahead
  seen(point) {
    const offset = plus(point, this.eye, -1);
    return [dot(offset, this.right), dot(offset, this.up), dot(offset, this.ahead)];
  }

  pixel([right, up, ahead]) {
    return [this.width / 2 + (this.scale * right) / ahead, this.height / 2 - (this.scale * up) / ahead];
  }

  // Null for a point that is out of the picture
  place(point) {
    const seen = this.seen(point), [x, y] = this.pixel(seen);
    return seen[2] >= NEAREST && x >= 0 && y >= 0 && x <= this.width && y <= this.height ? [x, y] : null;
  }

  ray(x, y) {
    const across = plus(this.ahead, this.right, (x - this.width / 2) / this.scale);
    return plus(across, this.up, (this.height / 2 - y) / this.scale);
  }

  turn(byHeading, byPitch) {
    this.set({ heading: this.heading + byHeading, pitch: clamp(this.pitch + byPitch, FLATTEST, Math.PI / 2) });
  }

  // The room follows the pointer.
  pan(right, down) {
    const step = this.distance / this.scale;
    this.set({ focus: plus(plus(this.focus, this.right, -step * right), this.up, step * down) });
  }

  zoom(factor) {
    this.set({ distance: clamp(this.distance * factor, CLOSEST, 20 * this.radius) });
  }

  // Fill the picture with the points, from the same side and no nearer than `least`.
  fit(points, least = CLOSEST) {
    if (!this.scale) return;
    const slopes = [this.width, this.height].map((side) => Math.max(side / 2 - FRAME_MARGIN, 1) / this.scale);
    const need = ([right, up, ahead]) => Math.max(Math.abs(right) / slopes[0], Math.abs(up) / slopes[1]) - ahead;
    this.set({ focus: bounds(points).middle });
    for (let round = 0; round < FIT_ROUNDS; round++) {
      if (round) {
        const [x, y] = bounds(points.map((point) => this.pixel(this.seen(point)))).middle;
        this.pan(this.width / 2 - x, this.height / 2 - y);
      }
      const lacking = points.reduce((most, point) => Math.max(most, need(this.seen(point))), -Infinity);
      this.set({ distance: Math.max(this.distance + lacking + NEAREST, least) });
    }
  }

  // As a speaker's viewpoint. From `afar`, the speaker's left is the screen's left all over the room.
  get viewpoint() {
    const heading = [Math.cos(this.heading), Math.sin(this.heading), 0];
    return { eye: this.eye, afar: plus([0, 0, 0], heading, -20 * this.radius), heading };
  }
}
