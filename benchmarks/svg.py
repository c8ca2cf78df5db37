"""Compare our drawing of each SVG in some folders with Chromium's.

python -m benchmarks.svg FOLDER... [--chromium PATH] [--pairs DIR]
"""

import argparse
import base64
import io
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from critic.errors import InputError
from critic.images import Picture, within

EDGE = 256  # Both are scaled to this, so that the smoothing of edges does not count.
LEVELS = 32  # Of 255. A pixel that is further off in any channel differs.
SHARE = 0.01  # Of the pixels. A drawing with more that differ is listed.
GROUND = (128, 128, 128)
DRAW = """async ([url, width, height]) => {
    const image = Object.assign(new Image(width, height), {src: url});
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), {width, height});
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    return canvas.toDataURL();
}"""


def in_browser(page: Page, path: Path, size: tuple[int, int]) -> Image.Image:
    url = page.evaluate(DRAW, [f"data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()}", *size])
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def small(image: Image.Image) -> np.ndarray:
    flat = Image.alpha_composite(Image.new("RGBA", image.size, GROUND), image.convert("RGBA")).convert("RGB")
    return np.asarray(flat.resize(within(image.size, EDGE), Image.Resampling.BOX)).astype(int)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--chromium", help="the browser's path, if it is not Playwright's own")
    parser.add_argument("--pairs", type=Path, help="a folder for those that differ, ours on the left")
    options = parser.parse_args()
    counts = dict.fromkeys(("alike", "differ", "refused"), 0)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=options.chromium).new_page(offline=True)
        for path in sorted(path for folder in options.folders for path in folder.rglob("*.svg")):
            try:
                image = Picture(path).image
            except InputError as error:
                counts["refused"] += 1
                print(error)
                continue
            ours, theirs = small(image), small(in_browser(page, path, image.size))
            share = (abs(ours - theirs).max(axis=2) > LEVELS).mean()
            counts["differ" if share > SHARE else "alike"] += 1
            if share > SHARE:
                print(f"{path.name} differs in {share:.1%} of its pixels.")
                if options.pairs:
                    options.pairs.mkdir(parents=True, exist_ok=True)
                    Image.fromarray(np.hstack([ours, theirs]).astype("uint8")).save(options.pairs / f"{path.stem}.png")
    print(counts)


if __name__ == "__main__":
    main()
