"""The judge that needs no opinion: what can be measured comes from the pixels, with the numbers as evidence."""

from weakref import WeakKeyDictionary

from PIL import Image

from critic.color.survey import Survey
from critic.guideline import measures
from critic.images import Picture
from critic.judges.measured import colors, layout, lettering, linework, tone
from critic.judges.measured.ground import grounds_of
from critic.judges.measured.palette import closed_palette, color_count, overlay
from critic.judges.protocol import Verdict

VERSION = "7"  # Part of every kept verdict's key: raise it whenever a measurement or its wording changes.

_surveys: WeakKeyDictionary[Picture, Survey] = WeakKeyDictionary()


def measure(picture: Picture, measure: measures.Measure) -> Verdict:
    match measure:
        case measures.Dimensions():
            return layout.dimensions(picture.size, measure)
        case measures.NoText():
            return lettering.no_text(picture)
        case measures.StrokeWidth():
            return linework.stroke_width(picture, measure)
        case measures.Caps():
            return linework.caps(picture, measure)
    survey = _survey_of(picture)
    if survey.blank and not isinstance(measure, measures.Absence):
        return Verdict.of(
            0, "The image is wholly transparent.", "The image is empty. Export it again with its artwork."
        )
    match measure:
        case measures.ClosedPalette():
            return closed_palette(survey, measure)
        case measures.ColorCount():
            return color_count(survey, measure)
        case measures.Presence():
            return colors.presence(survey, measure)
        case measures.Absence():
            return colors.absence(survey, measure)
        case measures.Share():
            return colors.share(survey, measure)
        case measures.Hues():
            return colors.hues(survey, measure)
        case measures.Background():
            return layout.background(survey, measure)
        case measures.CopySpace():
            return layout.copy_space(survey, measure)
        case measures.Margin():
            return layout.margin(survey, measure)
        case measures.Tone():
            return tone.tone(survey, measure)


def grounds(picture: Picture) -> list[str]:
    return grounds_of(_survey_of(picture))


def off_palette_map(picture: Picture, palette: measures.ClosedPalette) -> Image.Image:
    """RGBA of the picture's ratio: opaque magenta where it is off the palette, and transparent elsewhere."""
    return overlay(_survey_of(picture), palette)


def _survey_of(picture: Picture) -> Survey:
    """The picture's survey, which lives as long as the picture does."""
    if picture not in _surveys:
        _surveys[picture] = Survey(picture.image)
    return _surveys[picture]
