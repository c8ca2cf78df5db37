from PIL import Image, ImageDraw

from critic.judges.local.screening import reason_to_leave_out
from critic.judges.local.siglip import Siglip
from tests.artwork import poster
from tests.fakes import saved


def test_siglip_tells_a_diagram_from_artwork(tmp_path):

    draw = ImageDraw.Draw(chart := Image.new("RGB", (480, 480), "white"))
    for row, words in enumerate(("Start", "Read the file", "Check it", "Save")):
        draw.rectangle((140, 30 + 115 * row, 340, 90 + 115 * row), outline="black", width=2)
        draw.text((240, 60 + 115 * row), words, "black", anchor="mm", font_size=22)
        draw.line((240, 90 + 115 * row, 240, min(435, 145 + 115 * row)), "black", 2)
    siglip = Siglip({})
    assert reason_to_leave_out(saved(tmp_path / "chart.png", chart), siglip) == "It looks like a diagram."
    assert not reason_to_leave_out(saved(tmp_path / "art.png", poster()), siglip)
