"""Small jobs on one image or one guideline."""

from pathlib import Path

from critic.backend import Backend
from critic.critique import Critique, Override, proofreading
from critic.critique.standard import clean_brief
from critic.errors import InputError
from critic.files import write_whole
from critic.guideline import Guideline
from critic.images import Picture, encode
from critic.jobs.job import Job
from critic.jobs.setup import Setup
from critic.judges.openai import OpenAIJudge
from critic.watch import Watch
from critic.workspace import Workspace

IMAGE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}


def override(setup: Setup, picture: Picture, word: Override) -> Job[Critique]:
    """Store the designer's word, and give the critique under it."""
    standard, critic, brief = setup.standard, setup.critic, clean_brief(word.brief)
    ids = dict.fromkeys(check.id for each in standard.choices for check in each.checks(brief)) if word.criterion else {}
    if word.criterion and word.criterion not in ids:
        raise InputError(f"There is no criterion {word.criterion!r}. The ids are {', '.join(ids)}.")

    def work(watch: Watch) -> Critique:
        setup.workspace.runs.override(picture.digest, standard.identity, word.criterion, word.replace(brief=brief))
        return critic.critique(picture, standard, brief, watch)

    return setup.job(work, cost=critic.worst_cost(standard, brief, picture) if critic.remote else 0)


def proofread(workspace: Workspace, guideline: Guideline, backend: Backend) -> Job[Guideline]:
    judge = OpenAIJudge(backend)
    cost = proofreading.chat_about(guideline, judge).worst_cost()
    return Job(
        workspace, lambda watch: proofreading.proofread(guideline, judge, watch), cost=cost, servers=(backend.server,)
    )


def regrade(setup: Setup, source: Picture, target: Path) -> Critique:
    from critic.color.regrade import regrade as onto

    standard, critic = setup.standard, setup.critic
    setup.keep_identity()
    if len(standard.choices) > 1:
        standard = standard.keeping(critic.critique(source, standard).variant)
    if not (swatches := standard.in_force.palette):
        raise InputError(f"The guideline {standard.guideline.name} has no palette to regrade onto.")
    if not (format := IMAGE_FORMATS.get(target.suffix.lower())):
        raise InputError(f"The name {target.name} must end in {', '.join(IMAGE_FORMATS)}.")
    if target.resolve() == source.path.resolve():
        raise InputError(f"Regrading would overwrite the original {target.name}. Give another name.")
    closed = standard.in_force.closed_palette
    pixels = onto(source.image, closed.swatches, closed.tolerance) if closed else onto(source.image, swatches)
    write_whole(target, encode(pixels, format, generated=source.generated))
    return critic.critique(Picture(target), standard)
