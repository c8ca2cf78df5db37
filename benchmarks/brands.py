"""Real guides, unchanged and under default settings: how they are read, and which pictures pass.

    python -m benchmarks.brands BRANDS [--data DATA]

BRANDS has a folder for each brand, with its guide, `brand.json`, `approved/` and perhaps `rejected/`. Pictures are
judged only if DATA is given, whose `rules/` has those in other media.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from critic.backend import Backend
from critic.guideline import Guideline
from critic.guideline.measures import Dimensions
from critic.images import Picture
from critic.jobs import Request, prepare
from critic.jobs.setup import critic_of
from critic.watch import Watch
from critic.workspace import Workspace
from training.labels import shared_rows

OTHER_MEDIA = {
    "photography": ("flat", "line", "paint", "3d", "comic"),
    "drawn": ("photo", "photo", "photo", "paint", "3d"),
}
EACH, REFERENCES, RIVALS = 4, 4, 16  # Foreign pictures for each entry above; references; other brands' pictures.
FIGURES = {
    "stand": "Rules that stand on a line that states one",
    "found": "Real rules found",
    "listed": "Rules listed for each real one",
    "false gates": "Gates from a line that states no rule",
    "turned": "Rules that point against all that their line states",
    "own": "The guide alone: its own pictures pass",
    "other media": "The guide alone: other media pass",
    "don'ts": "The guide alone: its don'ts fail",
    "own, references": "With references: its other pictures pass",
    "rivals": "With references: other brands' drawings pass",
    "don'ts, references": "With references: its don'ts fail",
}


def lines_of(quote, text):
    """A PDF has no lines of its own, so a quote is looked for in the Markdown that was made of it."""
    words = re.findall(r"\w+", quote)
    runs = (r"\W+".join(words[start : start + 4]) for start in range(max(len(words) - 3, 1)))
    return {text.count("\n", 0, found.start()) + 1 for run in runs for found in re.finditer(run, text, re.I)}


def reading(guideline, brand):
    """Each figure's count and its total. Rules on size, and rules on neutral lines, count for nothing."""
    real = [(set(r.get("lines") or lines_of(r["quote"], guideline.text)), r["kind"]) for r in brand["rules"]]
    neutral = set(brand["neutral_lines"]).union(*(lines_of(q, guideline.text) for q in brand.get("neutral_quotes", [])))
    stating = set().union(*(lines for lines, _ in real))
    scored = [rule for rule in guideline.rules if rule.kind != "not_scored"]
    counted = [r for r in scored if (r.line in stating or r.line not in neutral) and not is_size(r)]
    gates = [rule for rule in counted if rule.required]
    kinds = [(rule.kind, {kind for lines, kind in real if rule.line in lines}) for rule in counted]
    return {
        "stand": (sum(rule.line in stating for rule in counted), len(counted)),
        "found": (sum(any(not lines.isdisjoint(rule.lines) for rule in scored) for lines, _ in real), len(real)),
        "listed": (len(scored), len(real)),
        "false gates": (sum(rule.line not in stating for rule in gates), len(gates)),
        "turned": (sum(bool(stated) and kind not in stated for kind, stated in kinds), len(counted)),
    }


def is_size(rule):
    return isinstance(rule.measure, Dimensions)


def judging(workspace, guideline, folder, brands, pool):
    """The pictures were rescaled, so the size rule is left out."""
    critic, kind = critic_of(workspace, Backend(name="local")), brands[folder]["kind"]
    guideline = guideline.model_copy(update={"rules": tuple(r for r in guideline.rules if not is_size(r))})
    own, rejected = (sorted(folder.glob(f"{side}/*")) for side in ("approved", "rejected"))
    media, foreign = OTHER_MEDIA.get(kind, OTHER_MEDIA["drawn"]), []
    for medium in dict.fromkeys(media):
        pictures = [row["image"] for row in pool if row["medium"] == medium]
        foreign += random.Random(0).sample(pictures, min(len(pictures), EACH * media.count(medium)))
    others = (other for other, brand in brands.items() if other != folder and brand["kind"] != "photography")
    rivals = sorted(path for other in others for path in other.glob("approved/*"))
    references = random.Random(0).sample(own, REFERENCES)

    def count(paths, references=(), passing=True):
        standard = critic.proved(
            prepare(workspace, Request(guideline=guideline, references=references)).standard, Watch()
        )
        return sum(critic.critique(Picture(path), standard).image_pass == passing for path in paths), len(paths)

    return {
        "own": count(own),
        "other media": count(foreign),
        "don'ts": count(rejected, passing=False),
        "own, references": count([path for path in own if path not in references], references),
        "rivals": count(random.Random(0).sample(rivals, min(len(rivals), RIVALS)), references),
        "don'ts, references": count(rejected, references, passing=False),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brands", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--workspace", help="keeps what has been judged")
    options = parser.parse_args()
    brands = {file.parent: json.loads(file.read_bytes()) for file in sorted(options.brands.glob("*/brand.json"))}
    pool = [row for row in shared_rows(options.data) if row["aside"]] if options.data else []
    counts, totals = Counter(), Counter()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        workspace = Workspace(options.workspace or scratch)
        for folder, brand in brands.items():
            guideline = Guideline.load(next(folder.glob("guide.*")))
            figures = reading(guideline, brand)
            if pool and len(brand["approved"]) > REFERENCES:
                figures |= judging(workspace, guideline, folder, brands, pool)
            print(
                f"{folder.name}:", "; ".join(f"{name} {n}/{of}" for name, (n, of) in figures.items() if of), flush=True
            )
            counts.update({name: count for name, (count, _) in figures.items()})
            totals.update({name: total for name, (_, total) in figures.items()})
    for name, words in FIGURES.items():
        if totals[name]:
            print(f"{words}: {counts[name]} of {totals[name]} ({counts[name] / totals[name]:.2f})")


if __name__ == "__main__":
    main()
