// Moving the camera by mouse, touch and keyboard.

const TURN_PER_PIXEL = 1 / 180; // radians
const WHEEL_PER_ZOOM = 800;
const CLICK_TRAVEL = 6; // pixels; a longer way is a drag
const KEY_TRAVEL = 30; // pixels of dragging that a key stands for
const KEY_ZOOMS = { "+": 0.8, "=": 0.8, "-": 1.25 };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Controls {
  constructor(view) {
    Object.assign(this, { view, camera: view.camera, pointers: new Map(), isDrag: false });
    const canvas = view.over;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.release(event);
    canvas.onpointerleave = () => view.hover(null);
    canvas.onkeydown = (event) => this.type(event);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.camera.zoom(Math.exp(event.deltaY / WHEEL_PER_ZOOM));
      view.moved();
    });
  }

  press({ pointerId, clientX, clientY, button }) {
    this.isDrag = this.pointers.size > 0 || button > 0;
    this.pointers.set(pointerId, [clientX, clientY]);
    this.view.over.setPointerCapture(pointerId);
  }

  move({ pointerId, clientX, clientY, offsetX, offsetY, buttons, shiftKey }) {
    const last = this.pointers.get(pointerId);
    if (!last) return this.view.hover(this.view.objectAt(offsetX, offsetY));
    const right = clientX - last[0], down = clientY - last[1];
    if (!this.isDrag && Math.hypot(right, down) < CLICK_TRAVEL) return;
    this.isDrag = true;
    const spreadBefore = this.spread();
    this.pointers.set(pointerId, [clientX, clientY]);
    if (this.pointers.size > 1) {
      this.camera.pan(right / this.pointers.size, down / this.pointers.size);
      this.camera.zoom(spreadBefore / this.spread());
    } else {
      this.drag(right, down, buttons > 1 || shiftKey);
    }
    this.view.moved();
  }

  release({ type, pointerId, offsetX, offsetY }) {
    const isClick = this.pointers.delete(pointerId) && type === "pointerup" && !this.isDrag;
    if (isClick) this.view.onPick(this.view.objectAt(offsetX, offsetY));
  }

  type(event) {
    const { key, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) this.drag(...ARROWS[key].map((way) => way * KEY_TRAVEL), shiftKey);
    else if (key in KEY_ZOOMS) this.camera.zoom(KEY_ZOOMS[key]);
    else if (key === "Home" || key === "0") this.view.resetCamera();
    else return;
    event.preventDefault();
    this.view.moved();
  }

  drag(right, down, isPan) {
    if (isPan) this.camera.pan(right, down);
    else this.camera.turn(-right * TURN_PER_PIXEL, down * TURN_PER_PIXEL);
  }

  // The pixels between two fingers
  spread() {
    const [first, second = first] = this.pointers.values();
    return Math.max(Math.hypot(first[0] - second[0], first[1] - second[1]), 1);
  }
}
