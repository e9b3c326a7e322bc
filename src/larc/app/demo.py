"""The room and the sentences of `larc demo`."""

ROOM_SEED = 2
SENTENCES = (
    "the chair closest to the window",
    "the picture above the couch",
    "bring me the book on the coffee table",
    "the plant that is farthest from the door",
    "the chair that is not at the table",
    "the book on the desk",
)
