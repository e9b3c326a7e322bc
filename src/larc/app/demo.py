"""The room and the exchange of `larc demo`."""

ROOM_SEED = 2
EXCHANGE = (
    "put the book on the coffee table on the bookshelf",
    "collect all the chairs at the table",
    "bring me the lamp on the desk",
    "um, could you water the plant",
    "the one next to the cabinet",
    "no, the other one",
)
