"""How well a judge agrees with people, and how fast it is: python -m benchmarks.judge DATA [--judge NAME …]

DATA holds ratings/labels.csv (image, brief, rating), styles/labels.csv (image, brief, rule), families/NAME/*.png
and rules/ (pictures with their traits).
"""

import argparse
import csv
import random
import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from benchmarks import judge_speed, linework, traits
from benchmarks.intervals import auc, balanced_accuracy, held_out, share, with_interval
from critic import Guideline, Rubric
from critic.backend import Backend
from critic.critique import Standard
from critic.images import Picture
from critic.jobs.setup import critic_of
from critic.judges.references import References
from critic.workspace import Workspace

PARTS = ("rules", "traits", "linework", "wordings", "briefs", "styles", "references", "speed")


def labels(folder):
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        return [row | {"image": folder / row["image"]} for row in csv.DictReader(file)]


def judged(critic, image, standard, brief=""):
    critique = critic.critique(Picture(image), standard, brief)
    if critique.error:
        raise SystemExit(critique.error)
    return critique


def briefs(critic, rows):
    standard = Standard(Guideline.parse(""), Rubric(), 2)
    critiques = [judged(critic, row["image"], standard, row["brief"]) for row in rows]
    values, met = np.array([c.criteria[0].value for c in critiques]), np.array([c.image_pass for c in critiques])
    groups, ratings = np.array([row["brief"] for row in rows]), np.array([float(row["rating"]) for row in rows])
    print("Brief match, Spearman with people:", with_interval(lambda a, b: spearmanr(a, b)[0], groups, values, ratings))
    refitted = held_out(values, groups, lambda seen: np.quantile(values[seen & (ratings >= 4)], 0.1))
    for name, said in ("shipped bar", met), ("bar refitted without the brief", refitted):
        print(
            f"  {name}: rated under 2.5 yet met",
            with_interval(lambda s, r: share(s[r < 2.5]), groups, said, ratings),
            end="",
        )
        print("; rated 4 or more and met", with_interval(lambda s, r: share(s[r >= 4]), groups, said, ratings))
    sets = [np.flatnonzero(groups == brief) for brief in np.unique(groups)]
    picked = [ratings[max(rows, key=lambda row: critiques[row].rank)] for rows in sets]
    print("Selection, people's rating of the pick:", with_interval(np.mean, range(len(sets)), picked), end=" ")
    print(
        f"(any {np.mean([ratings[s].mean() for s in sets]):.2f}, best {np.mean([ratings[s].max() for s in sets]):.2f})"
    )


def styles(critic, rows):
    rules = list(dict.fromkeys(row["rule"] for row in rows))
    truth = np.array([row["rule"] == rule for row in rows for rule in rules])
    groups = np.array(rules * len(rows))
    for with_brief in (False, True):
        for never in (False, True):
            texts = [f"- Never {rule[0].lower()}{rule[1:]}" if never else f"- {rule}" for rule in rules]
            standards, wanted = [Standard(Guideline.parse(text), Rubric(), 2) for text in texts], truth != never
            critiques = [
                critic.critique(Picture(row["image"]), s, row["brief"] * with_brief) for row in rows for s in standards
            ]
            # A line that is read as several rules is as good as its worst.
            worst = [
                min(c.criteria[with_brief:], key=lambda r: 0.45 if r.value is None else r.value) for c in critiques
            ]
            values, met = np.array([r.value or 0 for r in worst]), np.array([r.status == "met" for r in worst])

            def best_bar(seen, values=values, wanted=wanted):
                return max(
                    np.linspace(0.2, 0.8, 25), key=lambda bar: balanced_accuracy(values[seen] >= bar, wanted[seen])
                )

            refitted = balanced_accuracy(held_out(values, groups, best_bar), wanted)
            print(
                f"Style rules{', as never' * never}{', with a brief' * with_brief}: balanced accuracy",
                with_interval(balanced_accuracy, groups, met, wanted),
                f"; bar refitted without the rule {refitted:.2f}",
                f"; unsure {np.mean([r.status == 'unsure' for r in worst]):.0%}",
            )
    shown = np.mean([critique.criteria[0].status == "met" for critique in critiques])
    print(f"  Their own brief is met on {shown:.0%} of these images.")


def references(critic, folder, trials=3):
    families = {family.name: sorted(family.glob("*.png")) for family in sorted(folder.iterdir())}
    draws, names, areas, accuracies, found, alarms = random.Random(0), [], [], [], [], []
    for name, own in list(families.items()) * trials:
        six = draws.sample(own, 6)
        standard = Standard(Guideline.parse(""), Rubric(), 2, References(tuple(map(Picture, six))))
        others = [path for paths in families.values() for path in paths if path.name not in {p.name for p in six}]
        results = [judged(critic, path, standard).criteria[0] for path in others]
        truth = np.array([path.parent.name == name for path in others])
        names.append(name)
        areas.append(auc(np.array([r.value for r in results]), truth))
        accuracies.append(balanced_accuracy(np.array([r.status == "met" for r in results]), truth))
        for other in sorted(families.keys() - {name}):
            stray = draws.choice(families[other])
            flagged = critic.likeness.outliers([*draws.sample(own, 11), stray])
            found.append(str(stray) in flagged)
            alarms.append((len(flagged) - found[-1]) / 11)
    print("References, AUC from six pictures:", with_interval(np.mean, names, areas), end="")
    print("; balanced accuracy of met", with_interval(np.mean, names, accuracies))
    print(f"  One stray among 12: flagged {np.mean(found):.0%} of the time, and {np.mean(alarms):.1%} of the others.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--judge", default="local")
    parser.add_argument("--judge-model")
    parser.add_argument("--judge-base-url")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--pictures", type=Path, help="the folder that training.gather made, for each trait's figure")
    parser.add_argument("--workspace", help="keeps what has been judged, so that a paid judge is asked only once")
    options = parser.parse_args()
    backend = Backend(name=options.judge, model=options.judge_model, base_url=options.judge_base_url)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        workspace = Workspace(options.workspace or Path(folder, "quality"))
        critic = critic_of(workspace, backend)
        parts = {
            "rules": lambda: traits.rules(critic, options.data),
            "traits": lambda: traits.each_trait(critic, options.data, options.pictures),
            "linework": lambda: linework.measure_icons(Path(folder)),
            "wordings": traits.wordings,
            "speed": lambda: judge_speed.measure(Workspace(folder).critic(backend), labels(options.data / "styles")),
            "briefs": lambda: briefs(critic, labels(options.data / "ratings")),
            "styles": lambda: styles(critic, labels(options.data / "styles")),
            "references": lambda: references(critic, options.data / "families"),
        }
        for name in options.only or PARTS:
            parts[name]()


if __name__ == "__main__":
    main()
