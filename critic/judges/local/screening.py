"""Pictures in a guide that explain something, and are no example of its style."""

from critic.images import Picture
from critic.judges.local.siglip import Siglip

KINDS = {
    "a technical diagram with labels": "a diagram",
    "a flow chart": "a diagram",
    "a screenshot of a software application": "a screenshot",
    "a screenshot of a web page": "a screenshot",
    "a company logo with its name": "a logo",
    "a chart of colour swatches": "a colour chart",
    "a page of text": "a page of text",
}
ARTWORK = (
    *("an illustration", "a flat vector illustration", "an icon", "a photograph", "a drawing"),
    *("a painting", "a cartoon", "an emoji", "a 3d render", "a poster"),
)
FIRM = 0.035  # The lead in cosine over every kind of artwork. Illustrations of interfaces reach 0.02.


def reason_to_leave_out(picture: Picture, siglip: Siglip) -> str:
    """Empty unless SigLIP is firm."""
    view = siglip.whole(picture)
    kinds, artwork = siglip.phrases(list(KINDS)) @ view, siglip.phrases(ARTWORK) @ view
    return f"It looks like {list(KINDS.values())[kinds.argmax()]}." if kinds.max() - artwork.max() >= FIRM else ""
