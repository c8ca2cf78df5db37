"""Tunes the sentence model to find a guide's rules, and writes reading.onnx: python -m training.reading SOURCES"""

import random
import sys
from pathlib import Path

import torch
from torch import nn

from critic.guideline.language.marking import NETWORK, ROLES
from critic.traits import wording
from critic.traits.network import PADDING
from training.marks import examples_of, framed, marked, written
from training.tuning import Tuned

EPOCHS, TOKENS, FRAMED = 14, 640, 900
TALK = 0.5  # The share of the passages without a rule that an epoch has.


def batches(examples, draw):
    cut = [[]]
    for example in sorted(examples, key=lambda example: len(example.ids) + 3 * draw.random()):
        if len(example.ids) * len(cut[-1]) > TOKENS:
            cut.append([])
        cut[-1].append(example)
    return draw.sample(cut, len(cut))


def odds_of(network, batch):
    ids = nn.utils.rnn.pad_sequence([torch.tensor(example.ids) for example in batch], True, PADDING)
    words = nn.functional.dropout(network.base.get_input_embeddings()(ids), 0.1, network.drop.training)
    return network(words, (ids == PADDING)[:, None, None] * -1e4)


def loss_of(odds, batch):
    """Roles are learnt only from sentences that have some, so a doubtful sentence is still marked whole."""
    loss = 0
    for rows, example in zip(odds, batch, strict=True):
        for tokens, roles in example.sentences:
            own, wanted = rows[tokens], torch.tensor(roles)
            loss += nn.functional.binary_cross_entropy_with_logits(own[:, -1].mean(), wanted.any().float())
            if wanted.any():
                loss += nn.functional.cross_entropy(own[:, :-1], wanted, reduction="sum") / len(roles) ** 0.5
    return loss / 16


def train(network, examples, epochs, rate, draw):
    """Yields after each epoch."""
    plans = []
    for _ in range(epochs):
        bullets = [example for guide in framed(draw, FRAMED) for example in examples_of(*guide)[-1:]]
        plans.append(batches([e for e in examples if e.states_rule or draw.random() < TALK] + bullets, draw))
    optimiser = torch.optim.AdamW([{"params": part.parameters()} for part in (network.additions, network.head)])
    steps = sum(map(len, plans))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [rate, 3e-3], steps, pct_start=0.06, cycle_momentum=False)
    for plan in plans:
        network.drop.train()
        for batch in plan:
            loss_of(odds_of(network, batch), batch).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 3)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        yield network.eval()


if __name__ == "__main__":
    torch.manual_seed(0)
    network = Tuned(len(ROLES) + 1)
    network.start_from(wording.NETWORK)
    examples = [example for guide in (*written(), *marked(Path(sys.argv[1]))) for example in examples_of(*guide)]
    for number, _ in enumerate(train(network, examples, EPOCHS, 1e-3, random.Random(0)), 1):
        print(f"Epoch {number} of {EPOCHS}", flush=True)
    network.export(NETWORK, [*ROLES, "rule"])
