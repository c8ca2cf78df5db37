"""The kind of ground that a picture stands on, which tells a guideline's variants apart."""

from critic.color.space import chroma, lab_of
from critic.color.survey import Survey
from critic.judges.measured.layout import border_of

COLORFUL = 20  # Chroma. Cream and slate stay under it.
DARK = 30  # Lightness under which a colour, such as navy, is a dark ground too.
PALE = 88  # And over which a tint is a light one.
TINTED, MOST_TINTED = 10, 0.01  # A grey picture has no more of its area above this chroma.


def grounds_of(survey: Survey) -> list[str]:
    """Each `Variant.ground` that the picture fits. Artwork on a transparent ground can be set on any."""
    border = border_of(survey.alpha.shape)
    fits = {"light": True, "dark": True, "colored": True}
    if survey.alpha[border].mean() >= 0.5:
        lab = lab_of(survey.main_color(survey.shares_in(border)))
        colored = bool(chroma(lab) >= COLORFUL)
        fits = {"light": lab[0] >= (PALE if colored else 50), "dark": lab[0] < (DARK if colored else 50)}
        fits["colored"] = colored
    fits["grey"] = survey.shares[chroma(survey.lab) > TINTED].sum() <= MOST_TINTED
    return [ground for ground, fitting in fits.items() if fitting]
