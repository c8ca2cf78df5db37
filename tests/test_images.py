import base64
import io
import itertools
import struct
import zlib

import numpy as np
import pytest
from coloraide import Color
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from critic.color.space import delta_e, lab_of, to_lab
from critic.errors import InputError
from critic.images import SUFFIXES, Picture, encode, fit
from tests.artwork import TEAL, clouds, patched, saved

WHITE_D50 = (0.9642, 1.0, 0.8249)


def fixed(*numbers):
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def icc(kind, space, connection, tags):
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(*WHITE_D50), **tags}
    table, body = struct.pack(">I", len(tags)), b""
    for name, data in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(body), len(data))
        body += data + b"\0" * (-len(data) % 4)
    header = struct.pack(">I4xI4s4s4s12x4s28x", 128 + len(table + body), 0x02100000, kind, space, connection, b"acsp")
    return (header + fixed(*WHITE_D50)).ljust(128, b"\0") + table + body


def curve(space):
    levels = (Color(space, [step / 255] * 3).convert("xyz-d65")[1] for step in range(256))
    return b"curv\0\0\0\0" + struct.pack(">I256H", 256, *(round(level * 65535) for level in levels))


def rgb_profile(space):
    tags = {}
    for name, primary in zip((b"r", b"g", b"b"), np.eye(3).tolist(), strict=True):
        tags[name + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(*Color(space, primary).convert("xyz-d50").coords())
        tags[name + b"TRC"] = curve(space)
    return icc(b"mntr", b"RGB ", b"XYZ ", tags)


def press_profile():
    """A press whose cyan ink is the brand's teal."""
    corners = b""
    for c, m, y, k in itertools.product((0, 1), repeat=4):
        light, a, b = Color("black" if m or y or k else TEAL.hex if c else "white").convert("lab").coords()
        corners += bytes([round(light * 2.55), round(a + 128), round(b + 128)])
    table = (
        b"mft1\0\0\0\0\4\3\2\0" + fixed(*np.eye(3).ravel()) + bytes(range(256)) * 4 + corners + bytes(range(256)) * 3
    )
    return icc(b"prtr", b"CMYK", b"Lab ", {b"A2B0": table})


def distance(picture, hex, point=(4, 4)):
    return delta_e(to_lab(picture.image.getpixel(point)[:3]), lab_of(hex))


def written(path, data):
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return Picture(path)


def svg(body, size='width="400" height="300"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" {size}>{body}</svg>'


@pytest.mark.parametrize("suffix", sorted(SUFFIXES - {".svg", ".svgz", ".pdf", ".ai", ".psd", ".psb"}))
def test_every_raster_format_is_read(tmp_path, suffix):
    picture = saved(Image.new("RGB", (96, 64), TEAL.hex), tmp_path / f"a{suffix}", lossless=True)
    assert (picture.image.mode, picture.size, picture.note, picture.image.info) == ("RGB", (96, 64), "", {})
    assert picture.flat(500).size == (96, 64)
    assert distance(picture, TEAL.hex) < 1


@pytest.mark.parametrize("space", ["a98-rgb", "display-p3", "srgb-linear", "srgb"])
@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".webp", ".heic", ".avif"])
def test_a_profile_is_applied(tmp_path, space, suffix):
    stored = tuple(round(channel * 255) for channel in Color("#FF5A1F").convert(space).coords())
    picture = saved(Image.new("RGB", (64, 64), stored), tmp_path / f"a{suffix}", icc_profile=rgb_profile(space))
    assert distance(picture, "#FF5A1F") < 1.5  # The lossy formats round; unmanaged, it would be over 3.


def test_a_profile_keeps_alpha(tmp_path):
    image = Image.new("RGBA", (8, 8), (200, 90, 40, 77))
    assert saved(image, tmp_path / "a.png", icc_profile=rgb_profile("a98-rgb")).image.getpixel((0, 0))[3] == 77


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_cmyk_goes_through_its_profile_or_is_called_approximate(tmp_path, suffix):
    cyan = Image.new("CMYK", (16, 16), (255, 0, 0, 0))
    assert distance(saved(cyan, tmp_path / f"a{suffix}", icc_profile=press_profile()), TEAL.hex) < 1.5
    assert "approximate" in saved(cyan, tmp_path / f"b{suffix}").note


def test_a_grey_profile_is_applied(tmp_path):
    linear = icc(b"mntr", b"GRAY", b"XYZ ", {b"kTRC": curve("srgb-linear")})
    assert distance(saved(Image.new("L", (8, 8), 55), tmp_path / "a.png", icc_profile=linear), "#808080") < 1


def test_a_broken_profile_is_noted(tmp_path):
    picture = saved(Image.new("RGB", (8, 8), TEAL.hex), tmp_path / "a.png", icc_profile=b"nonsense" * 30)
    assert distance(picture, TEAL.hex) < 0.1
    assert "taken as sRGB" in picture.note


@pytest.mark.parametrize(
    ("name", "mode", "level"), [("a.png", "I;16", 32896), ("a.tif", "I;16B", 32896), ("a.tif", "F", 0.5)]
)
def test_a_deep_mid_grey_stays_mid_grey(tmp_path, name, mode, level):
    image = Image.frombytes(mode, (8, 8), b"\x80" * 128) if mode != "F" else Image.new(mode, (8, 8), level)
    assert saved(image, tmp_path / name).image.getpixel((0, 0)) == (128, 128, 128)


def test_a_lab_tiff_is_read(tmp_path):
    assert distance(saved(Image.new("RGB", (8, 8), TEAL.hex).convert("LAB"), tmp_path / "a.tif"), TEAL.hex) < 1


def test_palette_transparency_is_kept(tmp_path):
    image = Image.new("P", (8, 8))
    image.putpalette([255, 0, 255])
    assert saved(image, tmp_path / "a.png", transparency=0).image.getpixel((0, 0))[3] == 0


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".heic", ".avif"])
def test_a_phone_photo_is_turned_once_and_loses_its_position(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "WHERE-I-LIVE"}
    image = patched("white", "black").resize((128, 64)).convert("RGB")
    picture = saved(image, tmp_path / f"a{suffix}", exif=exif.tobytes())
    assert picture.size == (64, 128)
    assert distance(picture, "#000000", (58, 4)) < 2
    for format in ("PNG", "JPEG", "WEBP"):
        assert not Image.open(io.BytesIO(encode(picture.image, format))).getexif()
        assert b"WHERE-I-LIVE" not in encode(Image.open(picture.path), format)


@pytest.mark.parametrize(
    ("suffix", "part"), [(".gif", "Frame"), (".webp", "Frame"), (".png", "Frame"), (".tif", "Page")]
)
def test_an_animation_says_which_frame(tmp_path, suffix, part):
    first, *rest = (Image.new("RGB", (16, 16), color) for color in (TEAL.hex, "red", "blue"))
    picture = saved(first, tmp_path / f"a{suffix}", save_all=True, append_images=rest)
    assert picture.note == f"{part} 1 of 3 was judged."
    assert distance(picture, TEAL.hex) < 2


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ('width="1200" height="630"', (1200, 630)),
        ('viewBox="0 0 1600 900"', (1600, 900)),
        ('viewBox="0 0 24 12"', (1024, 512)),
        ('width="100mm" height="50mm"', (1024, 512)),
        ('width="900000" height="450000"', (1024, 512)),
    ],
)
def test_an_svg_is_drawn_at_a_sensible_size(tmp_path, size, expected):
    picture = written(tmp_path / "a.svg", svg(f'<rect width="50%" height="100%" fill="{TEAL.hex}"/>', size))
    assert picture.size == pytest.approx(expected, abs=1)
    assert distance(picture, TEAL.hex) < 0.1
    assert picture.image.getpixel((expected[0] - 5, 5))[3] == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_svg_as_editors_save_it(tmp_path, encoding):
    text = '<?xml version="1.0"?>\r\n<!DOCTYPE svg [<!ENTITY teal "#1F6F6B">]>' + svg(
        '<defs><rect id="r" width="9" height="9" fill="&teal;"/></defs><use x:href="#r"/>'
    )
    picture = written(tmp_path / "a.svg", text.encode(encoding))
    assert distance(picture, TEAL.hex) < 0.1
    assert picture.note == ""


def test_an_svg_shows_an_embedded_image(tmp_path):
    data = base64.b64encode(encode(Image.new("RGB", (8, 8), TEAL.hex))).decode()
    picture = written(tmp_path / "a.svg", svg(f'<image width="50" height="50" x:href="data:image/png;base64,{data}"/>'))
    assert distance(picture, TEAL.hex) < 0.1


def test_an_svg_reads_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    private = saved(Image.new("RGB", (8, 8), "red"), tmp_path / "private.png").path
    inner = base64.b64encode(svg(f'<image width="99" height="99" href="{private}"/>').encode()).decode()
    for target in (private, private.name, private.as_uri(), f"data:image/svg+xml;base64,{inner}"):
        for body in (
            f'<image width="99" height="99" href="{target}"/>',
            f'<image width="99" height="99" x:href="{target}"/>',
            f'<filter id="f"><feImage href="{target}"/></filter><rect width="99" height="99" filter="url(#f)"/>',
        ):
            with pytest.raises(InputError, match=r"a\.svg links to .*which is not read"):
                _ = written(tmp_path / "a.svg", svg(body)).image


def test_an_svg_takes_no_entity_from_another_file(tmp_path):
    (tmp_path / "part.xml").write_text('<rect width="9" height="9"/>')
    text = f'<!DOCTYPE svg [<!ENTITY part SYSTEM "{(tmp_path / "part.xml").as_uri()}">]>' + svg("&part;")
    with pytest.raises(InputError):
        _ = written(tmp_path / "a.svg", text).image


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"%PDF-1.7\n", "is a PDF"),
        (b"<!DOCTYPE html><p>Not found", "is a web page"),
        (b"hello", "is not a PNG"),
        (b"<?xml version='1.0'?><notes/>", "not an SVG"),
        (b"<svg><rect", "cut off"),
        (b"\xff\xd8\xff", "cut off"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, data, cause):
    with pytest.raises(InputError, match=f"^hero.jpg .*{cause}"):
        _ = written(tmp_path / "hero.jpg", data).image


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".gif", ".heic", ".avif", ".tif"])
def test_a_cut_off_file_is_refused(tmp_path, suffix):
    path = saved(clouds(1), tmp_path / f"a{suffix}").path
    with pytest.raises(InputError, match="cut off"):
        _ = written(path, path.read_bytes()[: path.stat().st_size * 2 // 3]).image


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.png"):
        _ = Picture(tmp_path / "gone.png").image


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [13_000, 100_000])
def test_an_absurd_size_is_refused_from_the_header(tmp_path, side):
    data = encode(Image.new("RGB", (1, 1)))
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(InputError, match="160 megapixels"):
        _ = written(tmp_path / "a.png", data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]).image


def test_a_hundred_megapixels_are_read(tmp_path):
    picture = saved(Image.new("1", (12_500, 8_000), 1), tmp_path / "a.png")
    assert picture.flat(500).size == (500, 320)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(format=st.sampled_from(["PNG", "JPEG", "WEBP"]), place=st.floats(0, 1), junk=st.binary(min_size=1, max_size=8))
def test_damage_gives_an_image_or_an_input_error(tmp_path_factory, format, place, junk):
    data = encode(clouds(2, (24, 16)), format)
    start = int(place * len(data))
    picture = written(tmp_path_factory.getbasetemp() / "damaged", data[:start] + junk + data[start + len(junk) :])
    try:
        assert picture.image.mode in ("RGB", "RGBA")
    except InputError as error:
        assert str(error).startswith("damaged is ")


@pytest.mark.parametrize("ink", ["black", "white", "#FFE81A", "#808080"])
def test_a_logo_stands_on_a_ground_that_shows_it(tmp_path, ink):
    flat = saved(patched((255, 0, 255, 0), ink), tmp_path / "a.png").flat(64)
    ground = flat.getpixel((60, 60))
    assert (flat.mode, flat.size, len(set(ground))) == ("RGB", (64, 64), 1)
    assert abs(flat.convert("L").getpixel((5, 5)) - ground[0]) > 100


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_encoded_images_are_tagged(format):
    image = patched((0, 0, 0, 0), TEAL.hex)
    made = Image.open(io.BytesIO(encode(image, format, generated=True)))
    assert "sRGB" in ImageCms.getProfileDescription(io.BytesIO(made.info["icc_profile"]))
    assert b"digitalsourcetype/trainedAlgorithmicMedia" in made.info["xmp"]
    assert b"trainedAlgorithmicMedia" not in encode(made, format)


def test_png_keeps_every_pixel(tmp_path):
    image = clouds(3)
    assert written(tmp_path / "opaque.png", encode(image)).image.tobytes() == image.tobytes()
    image.putalpha(clouds(4).convert("L"))
    assert written(tmp_path / "a.png", encode(image)).image.tobytes() == image.tobytes()


def test_the_digest_follows_the_content(tmp_path):
    first, same, other = (
        saved(clouds(seed), tmp_path / f"{name}.png") for name, seed in zip("abc", (1, 1, 2), strict=True)
    )
    assert first.digest == same.digest != other.digest


def test_fit_crops_and_never_stretches():
    wide = patched("white", "black", (0, 0, 20, 100))
    assert fit(wide, (20, 100)).convert("L").getextrema() == (255, 255)
