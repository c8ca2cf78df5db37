from dataclasses import dataclass

import pytest
from PIL import Image

from critic import CriticError, Rubric
from critic.generators.protocol import Abilities
from critic.images import Picture
from critic.refine import Loop, Noted, RunSettings, best_of
from critic.refine.behaviour import Fault, score_behaviour
from critic.watch import Watch
from critic.workspace.images import Images
from tests.fakes import OAT, PALETTE, RED, TEAL, ScriptedGenerator, ScriptedJudge, critic_of, disc, standard

LOOKS = ["art deco poster", "foggy atmosphere", "golden hour"]
RULES = "".join(f"- {look}\n" for look in LOOKS)
EDITS = Abilities(edit="instruction", reads_negation=True, reads_hex=True)


def marked(looks, *, subject=True, color=TEAL):
    """An image whose corner tells `sees` how many of the looks it has, and whether it shows the brief."""
    image = disc(color)
    image.putpixel((0, 0), (240 + looks, 230 + subject, 226))
    return image


def sees(subject, picture):
    looks, shown, *_ = picture.image.getpixel((0, 0))
    return float(LOOKS.index(subject) < looks - 240 if subject in LOOKS else shown != 230)


@dataclass
class Played:
    attempts: list
    candidates: list
    why: str
    error: object

    @property
    def actions(self):
        return [attempt.action for attempt in self.attempts]


@pytest.fixture
def play(tmp_path):
    def play(generator, rules=RULES, judge=None, earlier=(), watch=None, **settings):
        current = rules if callable(rules) else lambda: standard(rules, pass_mark=4)
        keep = Images(tmp_path).add
        critic = critic_of(judge or ScriptedJudge(sees))
        *noted, end = Loop(
            RunSettings(brief="a disc", **settings), generator, critic, current, keep, watch or Watch()
        ).run(earlier)
        assert all(isinstance(event, Noted) for event in noted)
        chosen = {event.attempt.number: event.attempt for event in noted if event.attempt.chosen}
        return Played(list(chosen.values()), [event.attempt for event in noted], end.why, end.error)

    return play


def test_it_stops_on_a_pass_with_the_fix_stressed(play):
    played = play(generator := ScriptedGenerator([marked(2), marked(3)]))
    assert (played.why, played.actions) == ("passed", ["generate", "reprompt"])
    assert generator.requests[1].prompt.startswith("a disc. golden hour")
    assert "golden hour" in played.attempts[1].reason


def test_the_result_is_the_best_attempt_and_a_stall_starts_afresh(play):
    played = play(ScriptedGenerator([marked(2), marked(1)]))
    assert (played.why, best_of(played.attempts).number) == ("attempt_limit", 1)
    assert played.actions == ["generate", "reprompt", "reprompt", "restart"]
    assert len({attempt.seed for attempt in played.attempts}) == 4


def test_every_edit_starts_from_the_best_image(play):
    play(generator := ScriptedGenerator([marked(1), marked(2), marked(0)], EDITS), attempts=6)
    edited = [request.edit.image.getpixel((0, 0))[0] - 240 for request in generator.requests if request.edit]
    assert edited == [1, 2]


def test_an_image_without_its_subject_is_drawn_again_and_not_edited(play):
    assert play(ScriptedGenerator([marked(3, subject=False), marked(3)], EDITS)).actions == ["generate", "reprompt"]


def test_a_wrong_palette_is_regraded_with_no_generation(play):
    played = play(generator := ScriptedGenerator([disc(RED)]), PALETTE)
    assert (played.why, played.actions, len(generator.requests)) == ("passed", ["generate", "regrade"], 1)
    assert played.attempts[1].parent == 1


def test_without_a_closed_palette_nothing_is_regraded(play):
    played = play(ScriptedGenerator([disc(RED)]), f"- A touch of teal ({TEAL}) must appear in every shot")
    assert played.why == "attempt_limit" and "regrade" not in played.actions


def test_only_the_winning_draft_is_finished_and_its_final_pixels_decide(play):
    finished = []
    drafts = [(marked(looks), lambda looks=looks: finished.append(looks) or marked(2)) for looks in (1, 3, 0)]
    played = play(ScriptedGenerator([drafts]), attempts=1, candidates=3)
    assert finished == [3] and played.why == "attempt_limit"
    assert (played.attempts[0].draft, played.attempts[0].critique.score) == (False, 3)
    assert len({attempt.seed for attempt in played.candidates if attempt.draft}) == 3


@pytest.mark.parametrize(("candidates", "judged"), [(None, 2), (4, 4)])
def test_a_round_ends_at_its_first_pass_unless_a_number_was_asked_for(play, candidates, judged):
    generator = ScriptedGenerator([[marked(looks) for looks in (1, 3, 2, 0)]], Abilities(candidates=4))
    assert len({attempt.seed for attempt in play(generator, candidates=candidates).candidates}) == judged


@pytest.mark.parametrize(("rules", "size"), [("- 300 × 100 px", None), (PALETTE, (300, 100))])
def test_the_image_is_cropped_to_size_and_never_stretched(play, rules, size):
    played = play(ScriptedGenerator([disc(size=(200, 200))]), rules, size=size)
    image = Picture(played.attempts[0].critique.image).image.convert("RGB")
    assert image.size == (300, 100)
    assert image.getpixel((150, 1)) == image.getpixel((150, 50)) != Image.new("RGB", (1, 1), OAT).getpixel((0, 0))


def test_a_black_frame_is_a_fault_and_never_a_pass(play):
    played = play(ScriptedGenerator([Image.new("RGB", (64, 64))]), "- Dark background")
    assert (played.why, played.attempts) == ("error", []) and "black frame" in str(played.error)


def test_a_fault_keeps_the_earlier_attempt(play):
    played = play(ScriptedGenerator([marked(2), CriticError("The GPU ran out of memory.")]))
    assert (played.why, len(played.attempts), str(played.error)) == ("error", 1, "The GPU ran out of memory.")


def test_all_paid_images_are_kept_when_a_stop_comes_during_judging(play):
    watch = Watch()
    judge = ScriptedJudge(lambda *_: watch.stop.set() or watch.report("Judging"))
    generator = ScriptedGenerator([[marked(looks) for looks in range(3)]], Abilities(remote=True))
    played = play(generator, judge=judge, watch=watch, candidates=3)
    assert played.why == "cancelled"
    assert len({Picture(attempt.critique.image).digest for attempt in played.candidates}) == 3


def test_the_time_limit(play):
    assert play(ScriptedGenerator([marked(1)]), attempts=100, seconds=0.01).why == "time_limit"


def test_an_edited_guideline_ranks_earlier_attempts_again(play):
    generator = ScriptedGenerator([marked(2), marked(1)])
    before, after = standard(RULES, 4), standard("- art deco poster\n- foggy atmosphere", 4)
    played = play(generator, lambda: after if len(generator.requests) == 2 else before)
    assert (played.why, [attempt.critique.image_pass for attempt in played.attempts]) == ("passed", [True, False])


def test_a_note_edits_the_chosen_attempt_even_after_a_pass(play, tmp_path):
    first = play(ScriptedGenerator([marked(1), marked(3)]))
    Image.new("L", (16, 16), 255).save(mask := tmp_path / "mask.png")
    generator = ScriptedGenerator([marked(3, color=RED)], EDITS)
    played = play(generator, earlier=first.attempts, first=3, start=1, note="fix only the sky", mask=mask)
    [request] = generator.requests
    assert "fix only the sky" in request.prompt and request.edit.mask.size == request.edit.image.size
    assert (played.attempts[-1].number, played.attempts[-1].parent) == (3, 1)


def test_behaviour_is_scored_from_the_log(play):
    played = play(ScriptedGenerator([marked(1), marked(2), marked(1)]), attempts=3)
    ids = ["addresses_feedback", "keeps_what_worked", "error_recovery", "politeness"]
    found = score_behaviour(Rubric(criteria=[{"id": id} for id in ids]), played.attempts, [Fault(after=3, message="")])
    assert [result.value for result in found.criteria] == [0.5, 0.8, 0, None]


def test_a_fault_that_has_a_place_is_the_mask_of_its_edit(play):
    spotted = disc()
    spotted.paste(RED, (8, 8, 28, 28))
    played = play(generator := ScriptedGenerator([spotted, disc()], EDITS), rules=f"- Never {RED}")
    mask = generator.requests[1].edit.mask
    assert (played.why, mask.getpixel((18, 18)), mask.getpixel((64, 64))) == ("passed", 255, 0)


def test_a_repair_uses_the_traits_own_words(play):
    judge = ScriptedJudge(lambda subject, picture: float(subject != "No outlines"))
    play(generator := ScriptedGenerator([disc()], Abilities(negative_prompt=True)), "- Lose the keylines", judge)
    assert generator.requests[1].prompt.startswith("a disc. lineless") and "outlines" in generator.requests[1].negative


def test_it_stops_when_only_the_designers_eye_can_help(play):
    played = play(ScriptedGenerator([marked(0)]), "- Five fingers on every hand", ScriptedJudge(large=False))
    assert (played.why, played.actions) == ("needs_review", ["generate"])
