"""Tunes the sentence model to read rules, and writes wording.onnx: python -m training.wording DATA

It trains low-rank additions to the upper layers, and a head. No wording that a benchmark uses is trained on.
"""

import random
from itertools import groupby

import torch
from torch import nn

from critic.traits.wording import NETWORK, encode, meaning_from, normalised
from training.gather import rows_of
from training.sentences import FOLDER, FRAMES, HELD_OUT, epoch_of, examples_in
from training.tuning import Tuned

EPOCHS, BATCH = 8, 32


class Network(Tuned):
    def forward(self, words):
        whole, word = super().forward(words).chunk(2, -1)
        return whole.mean(1) + word.amax(1)  # One word can be enough to name a trait.


def loss_of(odds, wanted):
    """Pushes every right label above zero and every wrong one below, and learns as fast as a softmax."""
    zero = odds.new_zeros(len(odds), 1)
    sides = (odds.masked_fill(wanted, -1e4), (-odds).masked_fill(~wanted, -1e4))
    return sum(torch.cat([side, zero], 1).logsumexp(1) for side in sides)


def batches(examples, draw):
    rows = sorted(((encode(text), labels) for labels, text in examples), key=lambda r: (len(r[0]), draw.random()))
    alike = [list(group) for _, group in groupby(rows, key=lambda row: len(row[0]))]
    cut = [group[start : start + BATCH] for group in alike for start in range(0, len(group), BATCH)]
    return draw.sample(cut, len(cut))


def main(data):
    torch.manual_seed(0)
    draw = random.Random(0)
    tested = [row["rule"] for sheet in ("rules/rules.csv", "styles/labels.csv") for row in rows_of(data / sheet)]
    tested = {*map(normalised, tested), *(text for _, text in examples_in(HELD_OUT))}
    rules = [example for file in sorted(FOLDER.glob("*.rules.tsv")) for example in examples_in(file)]
    draw.shuffle(rules)
    watched, rules = rules[:200], rules[200:]
    phrases = {
        lang: [e for f in sorted(FOLDER.glob(f"{lang}*.phrases.tsv")) for e in examples_in(f)] for lang in FRAMES
    }
    epochs = [[e for e in epoch_of(rules, phrases, draw) if e[1] not in tested] for _ in range(EPOCHS)]
    labels = sorted({label for examples in epochs for each, _ in examples for label in each})
    network = Network(2 * len(labels))
    nn.init.constant_(network.head.bias, -2)
    table = network.base.get_input_embeddings()
    epochs = [batches(examples, draw) for examples in epochs]
    optimiser = torch.optim.AdamW([{"params": part.parameters()} for part in (network.additions, network.head)])
    steps = sum(map(len, epochs))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [8e-4, 3e-3], steps, pct_start=0.06, cycle_momentum=False)
    for number, epoch in enumerate(epochs, 1):
        network.drop.train()
        for batch in epoch:
            words = table(torch.tensor([ids for ids, _ in batch]))
            wanted = torch.tensor([[label in own for label in labels] for _, own in batch])
            (loss_of(network(nn.functional.dropout(words, 0.1)), wanted).sum() / BATCH).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 3)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        network.eval()
        with torch.no_grad():
            read = [network(table(torch.tensor([encode(text)])))[0].tolist() for _, text in watched]
        found = [set(map(str, meaning_from(dict(zip(labels, odds, strict=True))).wishes)) for odds in read]
        right = sum(
            got == {label for label in own if "=" in label} for got, (own, _) in zip(found, watched, strict=True)
        )
        print(f"Epoch {number}: the traits of {right} of {len(watched)} untrained rules are right.", flush=True)
    network.export(NETWORK, labels)
