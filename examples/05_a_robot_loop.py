"""Keep a scene up to date from a stream of ROS `Detection3DArray` messages, and talk about it as it changes.

The messages are made up here, so no ROS is needed. In a node, call `Robot.see` from the subscription:
`node.create_subscription(Detection3DArray, "detections", robot.see, 10)`.
"""

import larc


class Robot:
    def __init__(self):
        self.talk = larc.load().conversation(larc.Scene.from_dict({"objects": []}, allow_empty=True))

    def see(self, message):
        """The message lists all that is tracked, in the map's frame. The tracker's ids tell which object is which."""
        seen, scene = larc.Scene.from_dict(message, up="z", allow_empty=True), self.talk.scene
        lost = {item.id for item in scene.objects} - {item.id for item in seen.objects}
        self.talk.scene = scene.updated(objects=seen.objects, removed=lost)

    def hear(self, text):
        answer = self.talk.ground(text)
        outcome = f"{answer.action} at {answer.object['center']}" if answer.status == "found" else None
        print(f"{text} -> {answer.status} {answer.ids}: {outcome or answer.question or answer.reason}")


def detection(track, label, center, size):
    pose = {"position": dict(zip("xyz", center, strict=True)), "orientation": {"x": 0, "y": 0, "z": 0, "w": 1}}
    return {
        "id": track,
        "results": [{"hypothesis": {"class_id": label, "score": 0.9}}],
        "bbox": {"center": pose, "size": dict(zip("xyz", size, strict=True))},
    }


def message(*detections):
    return {"header": {"frame_id": "map"}, "detections": list(detections)}


def cup(track, *center):
    return detection(track, "cup", center, [0.1, 0.1, 0.1])


table = detection("3", "table", [2, 1, 0.4], [1.2, 0.8, 0.8])
counter = detection("4", "counter", [5, 1, 0.4], [2, 0.6, 0.8])
robot = Robot()

robot.see(message(table, counter, cup("17", 2, 1, 0.85), cup("18", 5.5, 1, 0.85)))
robot.hear("look at the cup on the table")
for step in range(1, 11):  # someone carries it to the counter
    robot.see(message(table, counter, cup("17", 2 + step / 4, 1, 0.85), cup("18", 5.5, 1, 0.85)))
robot.hear("pick it up")
robot.see(message(table, counter, cup("18", 5.5, 1, 0.85)))  # and then takes it away
robot.hear("bring it to me")
robot.see(message())
robot.hear("find a cup")
