"""RGB-D frames of a small room of boxes, and the folders that other tools would write of them."""

import json

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

import larc

WIDTH, HEIGHT = 128, 96
INTRINSICS = np.array([[105, 0, 63.5], [0, 105, 47.5], [0, 0, 1]])  # the Kinect's view
OPENGL = np.diag([1, -1, -1, 1])
ROOM_ENDS = np.array([[-2.5, -2, 0], [2.5, 2, 2.5]])
BOXES = [
    {"id": "red", "center": [1.6, 1.2, 0.4], "size": [1.2, 0.8, 0.8], "color": [220, 30, 30]},
    {"id": "green", "center": [-1.7, 1.1, 0.6], "size": [0.6, 0.9, 1.2], "color": [30, 200, 30]},
    {"id": "blue", "center": [0.2, -1.4, 0.35], "size": [1.4, 0.6, 0.7], "color": [30, 30, 220]},
]
TRUE = larc.Scene.from_dict({"objects": BOXES})


def frame(bearing, detail=1):
    """With `detail`, the colour image is that many times as large as the depth, and the intrinsics are its own."""
    ahead = np.array([np.cos(bearing), np.sin(bearing), -0.45]) / np.hypot(1, 0.45)
    right = np.array([np.sin(bearing), -np.cos(bearing), 0])
    pose = np.eye(4)
    pose[:3] = np.c_[right, np.cross(ahead, right), ahead, [0.3 - 0.7 * ahead[0], -0.7 * ahead[1], 1.5]]
    columns, rows = np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT))
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(INTRINSICS).T @ pose[:3, :3].T + 1e-9
    depth = ((ROOM_ENDS - pose[:3, 3])[:, None, None] / rays).max(0).min(-1)
    color = np.full((HEIGHT, WIDTH, 3), 170, np.uint8)
    for box in BOXES:
        ends = (box["center"] + np.outer([-0.5, 0.5], box["size"]) - pose[:3, 3])[:, None, None] / rays
        near, far = ends.min(0).max(-1), ends.max(0).min(-1)
        is_hit = (near > 0) & (near < far) & (near < depth)
        depth[is_hit], color[is_hit] = near[is_hit], box["color"]
    intrinsics = np.array([[detail, 0, (detail - 1) / 2], [0, detail, (detail - 1) / 2], [0, 0, 1]]) @ INTRINSICS
    return {"color": color.repeat(detail, 0).repeat(detail, 1), "depth": depth, "pose": pose, "intrinsics": intrinsics}


FRAMES = [frame(bearing, 2) for bearing in np.linspace(0, 2 * np.pi, 14, endpoint=False)]


def _save(its, color, depth, per_metre):
    for path, pixels in ((color, its["color"]), (depth, (its["depth"] * per_metre).round().astype(np.uint16))):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)


def write_flat(folder, frames=FRAMES, per_metre=1000):
    for number, its in enumerate(frames):
        _save(its, folder / f"{number:05}.jpg", folder / f"{number:05}.png", per_metre)
        np.savetxt(folder / f"{number:05}.txt", its["pose"])
    np.savetxt(folder / "intrinsic.txt", frames[0]["intrinsics"])
    return folder


def write_scannet(folder):
    for name in ("pose", "intrinsic"):
        (folder / name).mkdir(parents=True)
    for number, its in enumerate(FRAMES):
        _save(its, folder / f"color/{number}.jpg", folder / f"depth/{number}.png", 1000)
        np.savetxt(folder / f"pose/{number}.txt", its["pose"], fmt="%f")
    for name, matrix in (("color", FRAMES[0]["intrinsics"]), ("depth", INTRINSICS)):
        whole = np.eye(4)
        np.savetxt(folder / f"intrinsic/extrinsic_{name}.txt", whole)
        whole[:3, :3] = matrix
        np.savetxt(folder / f"intrinsic/intrinsic_{name}.txt", whole)
    return folder


def write_tum(folder):
    lines = {name: ["# a comment"] for name in ("rgb", "depth", "groundtruth")}
    for time, its in enumerate(FRAMES, 1305031102):
        _save(its, folder / f"rgb/{time}.17.png", folder / f"depth/{time}.16.png", 5000)
        lines["rgb"].append(f"{time}.17 rgb/{time}.17.png")
        lines["depth"].append(f"{time}.16 depth/{time}.16.png")
        place = [*its["pose"][:3, 3], *Rotation.from_matrix(its["pose"][:3, :3]).as_quat()]
        lines["groundtruth"] += [f"{time}.155 {' '.join(map(str, place))}", f"{time}.6 9 9 9 0 0 0 1"]
    for name, its in lines.items():
        (folder / f"{name}.txt").write_text("\n".join(its))
    return folder


def write_nerfstudio(folder):
    listed = []
    for number, its in enumerate(FRAMES):
        names = {"file_path": f"images/frame_{number:05}.jpg", "depth_file_path": f"depths/{number}.png"}
        _save(its, *(folder / name for name in names.values()), 1000)
        listed.append(names | {"transform_matrix": (its["pose"] @ OPENGL).tolist()})
    camera = {"camera_model": "OPENCV", "fl_x": 210, "fl_y": 210, "cx": 128, "cy": 96, "w": 256, "h": 192}
    (folder / "transforms.json").write_text(json.dumps(camera | {"frames": listed}))
    return folder
