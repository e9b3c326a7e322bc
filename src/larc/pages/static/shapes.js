// Boxes: their corners, their outlines in the picture, and which of them a ray meets.

const FACES = [[4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7], [3, 2, 1, 0]]; // the top first
const LEAST_SIDE = 0.02; // metres, so that a flat box can be picked

function corners([x, y, z, width, depth, height, yaw]) {
  const cos = Math.cos(yaw), sin = Math.sin(yaw);
  return [-1, 1].flatMap((up) => [[1, 1], [-1, 1], [-1, -1], [1, -1]].map(([a, b]) => [
    x + (a * width * cos - b * depth * sin) / 2,
    y + (a * width * sin + b * depth * cos) / 2,
    z + (up * height) / 2,
  ]));
}

// The pixels of the part of a polygon that is in front of the camera. Its corners are from `camera.seen`.
function clipped(polygon, camera) {
  const kept = polygon.flatMap((corner, index) => {
    const next = polygon[(index + 1) % polygon.length], isAhead = corner[2] >= NEAREST;
    if (isAhead === next[2] >= NEAREST) return isAhead ? [corner] : [];
    const crossing = plus(corner, plus(next, corner, -1), (NEAREST - corner[2]) / (next[2] - corner[2]));
    return isAhead ? [corner, crossing] : [crossing];
  });
  return kept.map((corner) => camera.pixel(corner));
}

function pathOf(pixels) {
  const path = new Path2D();
  for (const [x, y] of pixels) path.lineTo(x, y);
  path.closePath();
  return path;
}

// Positive if the corners go anticlockwise in the picture
function signedArea(pixels) {
  return pixels.reduce((sum, [x, y], index) => {
    const [nextX, nextY] = pixels[(index + 1) % pixels.length];
    return sum + (y * nextX - x * nextY) / 2;
  }, 0);
}

// The faces that are turned to the camera, and the pixels of the box's middle and top
function outlineOf(item, camera) {
  const seen = item.corners.map((corner) => camera.seen(corner)), [x, y, z, , , height] = item.box;
  const faces = FACES.map((face, side) => {
    const pixels = clipped(face.map((corner) => seen[corner]), camera);
    return { pixels, side, area: signedArea(pixels) };
  }).filter(({ area }) => area > 0);
  return {
    faces: faces.map(({ pixels, side }) => ({ path: pathOf(pixels), side })),
    area: faces.reduce((sum, { area }) => sum + area, 0),
    depth: camera.seen([x, y, z - height / 2])[2], // of its foot, so that what stands on it is nearer
    middle: camera.place([x, y, z]),
    top: camera.place([x, y, z + height / 2]),
  };
}

// How far along a ray it enters a box, and leaves it; null if it misses, or starts inside.
function crossing([x, y, z, width, depth, height, yaw], start, direction) {
  const cos = Math.cos(yaw), sin = Math.sin(yaw);
  const inBox = ([east, north, up]) => [east * cos + north * sin, north * cos - east * sin, up];
  const from = inBox(plus(start, [x, y, z], -1)), along = inBox(direction);
  const spans = [width, depth, height].map((side, axis) => {
    const half = Math.max(side, LEAST_SIDE) / 2;
    return [(-half - from[axis]) / along[axis], (half - from[axis]) / along[axis]].sort((a, b) => a - b);
  });
  const enters = Math.max(...spans.map(([near]) => near)), leaves = Math.min(...spans.map(([, far]) => far));
  return enters >= NEAREST && enters <= leaves ? { enters, leaves } : null;
}

// The nearest object under a pixel, or a smaller one within it, such as a book in a shelf.
// Walls are seen through, so they come last, and the farthest first.
function objectUnder(items, camera, x, y) {
  const ray = camera.ray(x, y);
  const hits = items
    .map((item) => ({ item, ...crossing(item.box, camera.eye, ray) }))
    .filter(({ enters }) => enters)
    .sort((a, b) => a.enters - b.enters);
  const solid = hits.filter(({ item }) => !item.isShell);
  const volume = ({ item: { box } }) => box[3] * box[4] * box[5];
  const within = solid.filter(({ enters }) => enters <= solid[0].leaves);
  return (within.sort((a, b) => volume(a) - volume(b))[0] ?? hits.at(-1))?.item ?? null;
}
