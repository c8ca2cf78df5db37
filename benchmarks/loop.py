"""The loop against one shot and against best-of-N at equal seconds: python -m benchmarks.loop [--generator NAME …]

Best-of-N draws with the loop's own first prompt and the same critic, for as long as the loop's slowest run took. It is
timed both ways: stopping at its first pass, and drawing a whole N of four before it picks.
"""

import argparse
import tempfile
import time
from itertools import count
from statistics import mean

import critic
from critic.workspace import Workspace

BRIEFS = [
    *("a rocket launching to the stars", "a cup of coffee", "a bicycle in the park", "a cat under the moon"),
    *("a sailboat on the waves", "a house with trees", "a camera", "a laptop and a light bulb", "a bird on a branch"),
    *("an umbrella in the rain", "a guitar", "a tent in the mountains", "a fish", "a stack of books", "a pizza slice"),
    *("an airplane in the clouds", "a key and a lock", "a flower in the sun", "a delivery truck", "a birthday cake"),
    *("a telescope", "an alarm clock", "a rabbit with a carrot", "a globe"),
]
# Each asks for something that a first prompt can miss.
GUIDELINES = {
    "night": "- Flat vector illustration\n- Only #14213D, #FCA311, #E5E5E5 and #2A9D8F\n- Dark background\n- No text",
    "banner": "- Flat vector illustration\n- Only #F6EFE2, #1F6F6B, #F2A65A and #22303A\n- 16:9\n"
    "- Keep the left third quiet for a headline\n- No text",
}


def timed(brief, guideline, workspace, **options):
    started = time.perf_counter()
    run = critic.run(brief, guideline, pass_mark=4, workspace=workspace, **options)
    if run.error:
        raise SystemExit(run.error)
    return run.passed, len(Workspace(workspace).runs.candidates(run.id, drafts=True)), time.perf_counter() - started


def blind(brief, guideline, workspace, seconds, candidates, seed, **options):
    images, spent = 0, 0.0
    for round in count():
        passed, drawn, took = timed(
            brief, guideline, workspace, attempts=1, candidates=candidates, seed=seed + 100 * round, **options
        )
        images, spent = images + drawn, spent + took
        if passed or spent + took > seconds:
            break
    return passed, images, spent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("generator", "model", "base-url", "judge", "judge-model", "judge-base-url"):
        parser.add_argument(f"--{name}", default="sketch" if name == "generator" else None)
    options = vars(parser.parse_args())
    guidelines = ["flat-icons", *(critic.Guideline.parse(text, name) for name, text in GUIDELINES.items())]
    jobs = [(brief, guidelines[index % 3]) for index, brief in enumerate(BRIEFS)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # Each way has seeds of its own, so that none finds another's verdicts in the cache.
        for job in jobs[:3]:
            timed(*job, folder, attempts=1, candidates=1, seed=90_000, **options)  # Loads the models.
        results = {"one shot": [timed(*job, folder, attempts=1, candidates=1, seed=1, **options) for job in jobs]}
        results["the loop"] = [timed(*job, folder, seed=10_000, **options) for job in jobs]
        seconds = max(took for _, _, took in results["the loop"])
        results["blind, to the first pass"] = [blind(*job, folder, seconds, 1, 20_000, **options) for job in jobs]
        results["best of 4, repeated"] = [blind(*job, folder, seconds, 4, 30_000, **options) for job in jobs]
    print(f"Generator {options['generator']}, judge {options['judge'] or 'local'}; up to {seconds:.0f} s a brief.")
    if options["generator"] == "sketch":
        print("sketch is no diffusion model: this shows the loop's mechanics only.")
    for name, rows in results.items():
        passed, images, took = (mean(column) for column in zip(*rows, strict=True))
        cost = f"{images / passed:.1f} images and {took / passed:.1f} s for each pass" if passed else "no pass"
        print(f"{name:<26} {passed:.0%} pass, {cost}")


if __name__ == "__main__":
    main()
