"""Puts each question to the model that answers it best, and turns the answers into calibrated values."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from critic.backend import Backend
from critic.cache import Cache
from critic.devices import OutOfMemoryError
from critic.images import Picture
from critic.judges.local import brief, dino, siglip, traits
from critic.judges.local.dino import Dino
from critic.judges.local.loading import TURN, load
from critic.judges.local.siglip import LIGHTS, LOOK_VECTORS, LOOKS, MEDIA, MOODS, Siglip
from critic.judges.local.traits import Sight
from critic.judges.local.vlm import DEFAULT_MODEL, Vlm
from critic.judges.protocol import Context, Question, Verdict, sigmoid
from critic.records import fingerprint
from critic.watch import Watch

MODELS = (siglip.MODEL, dino.MODEL, DEFAULT_MODEL)
VERSION = 6  # Part of each verdict's key: raise it with any change to the answers.
STYLE_QUESTION = 'Does this image have this style: "{}"? Answer yes or no.'
EYE_QUESTION = 'Does this describe the image: "{}"? Answer yes or no.'
THING_QUESTION = "Can you see any {} in this image? Answer yes or no."
# In standard deviations above the other looks: where a style counts as there, and how near to that is doubt.
STYLE_BAR, STYLE_DOUBT = 0.65, 0.6
THING_BAR = -2.0  # The small model leans towards no.
# What turns a thing into a statement, as in "there are people" or "a bottle is shown".
BEING = re.compile(
    r"^(there (is|are)|the picture (shows|is)|we (show|see|use)|you (show|use))\s+|^(an?|any|the)\s+"
    r"|\s+((is|are) )?(appears?|shown|visible|present|pictured|depicted|featured|included|used|zu sehen (ist|sind))\b.*"
    r"|\s+((is|are) )?in (the|an?) (picture|image|shot|frame|scene)$",
    re.IGNORECASE,
)


class LocalJudge:
    name = "local"
    remote = False

    def __init__(self, backend: Backend, cache: Cache) -> None:
        self.siglip, self.dino, self.vlm = Siglip(cache), Dino(), Vlm(backend, cache)
        self.model = self.vlm.model
        self.large = "smolvlm" not in self.model.lower()
        self._cache = cache
        self._prepared = False

    def key(self, question: Question, context: Context) -> str:
        if _by_heads(question):
            return fingerprint(VERSION, traits.version(), question, question.wish and question.wish.words)
        return fingerprint(VERSION, self.model, question, question.about == "style" and self._doubt(context))

    def worst_cost(self, questions: Sequence[Question], context: Context) -> float:
        return 0.0

    def prepare(self, watch: Watch) -> None:
        if not self._prepared:
            self.siglip.prepare(watch)
            self.dino.prepare(watch)
            self.vlm.prepare(watch)
            self._prepared = True

    def warm_up(self) -> None:
        """Load the models ahead of need, if they are downloaded."""
        from critic.hub import is_cached

        if all(map(is_cached, (siglip.MODEL, dino.MODEL, self.model))):
            self.prepare(Watch())
            with TURN:
                _ = self.vlm.network, self.siglip.network, self.siglip.tokenizer, self.dino.network

    def judge(self, picture: Picture, questions: Sequence[Question], context: Context, watch: Watch) -> list[Verdict]:
        self.prepare(watch)
        watch.report("Judging" if load.cache_info().currsize else "Loading the judge, then judging")
        with TURN:
            with suppress(OutOfMemoryError):  # That makes room, so it earns a second try.
                return self._verdicts(picture, questions, context)
            return self._verdicts(picture, questions, context)

    def _verdicts(self, picture: Picture, questions: Sequence[Question], context: Context) -> list[Verdict]:
        others = [question for question in questions if not _by_heads(question)]
        if any(question.about != "style" for question in others):
            self.vlm.network  # noqa: B018 - loading briefly takes a gigabyte more, so it goes before SigLIP fills memory.
        verdicts = {}
        if len(others) < len(questions):
            sight = self._sight(picture)
            verdicts = {
                q: sight.verdict(q.wish) if q.wish else sight.has(q.subject) for q in filter(_by_heads, questions)
            }
        verdicts |= zip(others, self._open(picture, others, context), strict=True)
        return [verdicts[question] for question in questions]

    def _sight(self, picture: Picture) -> Sight:
        key = fingerprint(picture.key, VERSION, traits.version())
        if (kept := self._cache.get(key)) is None:
            sight = traits.sight_of(picture, self.siglip.patches(picture) | self.dino.patches(picture))
            kept = self._cache[key] = sight.model_dump_json().encode()
        return Sight.model_validate_json(kept)

    def _open(self, picture: Picture, questions: Sequence[Question], context: Context) -> list[Verdict]:
        """Questions in free words."""
        leads, looks = self._leads(picture, [question for question in questions if question.about != "brief"])
        asked = {
            question: _wording(question)
            for question in questions
            if question.about not in ("style", "brief")
            or (question.about == "style" and abs(leads[question] - STYLE_BAR) < self._doubt(context))
        }
        odds = dict(zip(asked, self.vlm.odds(picture, list(asked.values())), strict=True)) if asked else {}

        def verdict(question: Question) -> Verdict:
            if question.about == "brief":
                return brief.judge_brief(question.subject, picture, self.siglip, self.vlm)
            if question.about == "style":
                there = sigmoid(2.5 * (leads[question] + 0.2 * odds.get(question, 0) - STYLE_BAR))
            elif question.needs_large_judge:
                there = sigmoid(odds[question])
            else:
                there = sigmoid(odds[question] + 0.5 * leads[question] - THING_BAR)
            found = _verdict(question, there, looks)
            if question.about == "thing" and question.avoid and found.status == "unmet":
                return found.model_copy(update={"regions": self.siglip.where(picture, _subject(question))})
            return found

        return [verdict(question) for question in questions]

    def _doubt(self, context: Context) -> float:
        """How near to the bar a style must be for the vision-language model's second opinion.

        Its look costs several times SigLIP's, so the default one is asked only when a brief makes it look anyway.
        """
        return float("inf") if self.model != DEFAULT_MODEL else STYLE_DOUBT if context.brief else 0.0

    def _leads(self, picture: Picture, questions: list[Question]) -> tuple[dict[Question, float], dict[str, float]]:
        """How far each subject stands out from the other looks, and those looks' own matches."""
        if not questions:
            return {}, {}
        view = self.siglip.texture(picture)
        looks = LOOK_VECTORS @ view
        leads = (self.siglip.styles([_subject(question) for question in questions]) @ view - looks.mean()) / looks.std()
        return dict(zip(questions, leads.tolist(), strict=True)), dict(zip(LOOKS, looks.tolist(), strict=True))


def _by_heads(question: Question) -> bool:
    return question.about in ("trait", "need") and not question.needs_large_judge


def _subject(question: Question) -> str:
    return (
        question.subject
        if question.about not in ("thing", "condition")
        else BEING.sub("", question.subject) or question.subject
    )


def _wording(question: Question) -> str:
    template = {"style": STYLE_QUESTION, "thing": THING_QUESTION, "condition": THING_QUESTION}
    return template.get(question.about, EYE_QUESTION).format(_subject(question))


def _verdict(question: Question, there: float, looks: dict[str, float]) -> Verdict:
    degree = ("is not seen", "is faint at most", "may be there", "shows", "shows clearly")[
        np.searchsorted([0.15, 0.4, 0.6, 0.85], there)
    ]
    name = f"“{question.subject}”"
    evidence, fix = f"{name} {degree}.", f"The picture does not show {name}. Put that in, where it is plain to see."
    if question.about == "style" and question.avoid:
        fix = f"The picture reads as {name}. Rework it away from that look."
    elif question.avoid:
        fix = f"The picture shows {name}. Take that out."
    elif question.about == "style":
        kin = {"mood": MOODS, "lighting": LIGHTS, "style": MEDIA}.get(question.topic, LOOKS)
        nearest = f"“{max(kin, key=looks.__getitem__)}”"
        evidence += f" The image reads more as {nearest}." * (there < 0.5)
        fix = f"The picture reads more as {nearest}. Rework it until it reads as {name}."
    return Verdict.of(1 - there if question.avoid else there, evidence, fix)
