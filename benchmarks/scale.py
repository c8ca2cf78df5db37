"""Batches against a slow service, and audits of many images: python -m benchmarks.scale"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import critic
from benchmarks.loop import BRIEFS
from critic.generators.protocol import DrawRequest
from critic.generators.sketch import SketchGenerator
from critic.watch import Watch
from tests.loopback import Loopback

GUIDELINE = "- Only #FBF3E4, #1F6F6B, #F2A65A and #22303A\n- Never pure black (#000000)\n- Plain background\n"
# A child's peak memory starts from its parent's, so a small process stands between.
PEAK = """
import resource, subprocess, sys
status = subprocess.run([sys.executable, "-m", "critic", *sys.argv[1:]], capture_output=True).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def batch(folder):
    sheet = folder / "briefs.csv"
    sheet.write_text("\n".join(["brief", *BRIEFS]))
    guideline = critic.Guideline.parse("- Flat vector illustration\n- Only #FBF3E4 and #1F6F6B")
    with Loopback(latency=1.0) as server:
        os.environ.update(server.environ)
        options = {"generator": "openai", "judge": "openai", "yes": True}
        critic.run("a warm-up", guideline, workspace=folder / "warm", **options)
        started = time.perf_counter()
        for brief in BRIEFS:
            critic.run(brief, guideline, workspace=folder / "one", **options)
        middle = time.perf_counter()
        runs = critic.batch(sheet, guideline, workspace=folder / "all", **options)
        alone, together = middle - started, time.perf_counter() - middle
    passed = sum(run.passed for run in runs)
    print(f"24 briefs at 1 s of latency: {alone:.1f} s one after another, {together:.1f} s as a batch", end=" ")
    print(f"({alone / together:.1f}×); {passed} passed.")


def command(*arguments):
    """Seconds and peak megabytes of a whole `critic` command."""
    started = time.perf_counter()
    said = subprocess.run([sys.executable, "-c", PEAK, *arguments], capture_output=True, check=True).stdout
    status, kilobytes = map(int, said.split())
    assert status < 2
    return time.perf_counter() - started, kilobytes / 1000


def audit(folder):
    (guideline := folder / "brand.md").write_text(GUIDELINE)
    for index in range(3000):
        brief = BRIEFS[index % len(BRIEFS)]
        (place := folder / "images" / f"{index // 300}").mkdir(parents=True, exist_ok=True)
        next(SketchGenerator().draw(DrawRequest(brief, brief, (index,), (512, 512)), Watch())).image.convert(
            "RGB"
        ).save(place / f"{index}.jpg")
    for count, images in (300, folder / "images" / "0"), (3000, folder / "images"):
        arguments = "check", images, "-g", guideline, "--json", "--workspace", folder / f"workspace-{count}"
        (first, memory), (again, _) = command(*arguments), command(*arguments)
        print(f"{count} images: {first:.1f} s and {memory:.0f} MB; again {again:.1f} s ({first / again:.0f}×).")
    times = [time.perf_counter()]
    for _ in range(2):
        critic.check(folder / "images" / "0", guideline, workspace=folder / "workspace-api")
        times.append(time.perf_counter())
    first, again = times[1] - times[0], times[2] - times[1]
    print(f"300 images through the API, with no start-up: {first:.1f} s; again {again:.2f} s ({first / again:.0f}×).")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for part in sys.argv[1:] or ("batch", "audit"):
            {"batch": batch, "audit": audit}[part](Path(name))
