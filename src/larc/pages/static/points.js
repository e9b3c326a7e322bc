// A scan's points, drawn pixel by pixel.

const POINT_SIDE = 0.07; // metres
const LARGEST_POINT = 14; // pixels

const bytes = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

class Points {
  // Points without colours are shaded by their height.
  constructor(encodedPlaces, encodedColors) {
    this.places = new Float32Array(bytes(encodedPlaces).buffer);
    const colors = encodedColors && bytes(encodedColors);
    const heights = this.places.filter((_, index) => index % 3 === 2);
    const floor = heights.reduce((a, b) => Math.min(a, b), Infinity);
    this.tints = Uint32Array.from(heights, (z, index) => {
      const rise = clamp((z - floor) / 2, 0, 1);
      const [red, green, blue] = colors
        ? [0, 1, 2].map((channel) => 255 * (colors[3 * index + channel] / 255) ** 0.7)
        : [215 - 150 * rise, 212 - 125 * rise, 205 - 85 * rise];
      return (255 << 24) | (blue << 16) | (green << 8) | red;
    });
  }

  // The camera's sums are written out here, as arrays for each point would be too slow.
  image({ width, height, scale, eye, right, up, ahead }) {
    const image = new ImageData(width, height), pixels = new Uint32Array(image.data.buffer);
    const nearest = new Float32Array(width * height).fill(Infinity), { places, tints } = this;
    for (let index = 0; index < tints.length; index++) {
      const x = places[3 * index] - eye[0], y = places[3 * index + 1] - eye[1], z = places[3 * index + 2] - eye[2];
      const depth = x * ahead[0] + y * ahead[1] + z * ahead[2];
      if (depth < NEAREST) continue;
      const zoom = scale / depth, size = clamp(Math.round(POINT_SIDE * zoom), 1, LARGEST_POINT);
      const left = Math.floor((width - size) / 2 + zoom * (x * right[0] + y * right[1]));
      const top = Math.floor((height - size) / 2 - zoom * (x * up[0] + y * up[1] + z * up[2]));
      if (left < 0 || top < 0 || left + size > width || top + size > height) continue;
      for (let row = top; row < top + size; row++) {
        for (let pixel = row * width + left, end = pixel + size; pixel < end; pixel++) {
          if (depth < nearest[pixel]) {
            nearest[pixel] = depth;
            pixels[pixel] = tints[index];
          }
        }
      }
    }
    return image;
  }
}
