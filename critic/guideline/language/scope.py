"""Whether an image can show a clause at all."""

import re
from dataclasses import dataclass

from critic.color.notation import find_colors
from critic.guideline.documents.passages import CHECKLIST, Passage
from critic.guideline.language.clauses import Clause
from critic.guideline.language.measuring import FILLER
from critic.guideline.language.parts import Part, Parts
from critic.guideline.language.remarks import PICTORIAL, directs
from critic.guideline.language.sizes import states_size
from critic.guideline.language.subjects import core_of
from critic.guideline.stance import stance_of
from critic.guideline.vocabulary import has, only, pattern, starts, without

IN_PICTURES = r"\b(?:in|into|inside|within|out of|from|im)\s(?:<article>\s)?<picture>"
OF_PICTURES = r"(?:<article>\s)?<picture>\s<verb|order|no>"
FOOTER = re.compile(r"^\d{1,3} ?[|/–-] \D|[|–-] .{0,60}[a-z|] \d{1,3}$|\| \d{1,3}$|©")  # A slide's, with its number.
# A slot to fill in, a path through a menu, or two sides of which neither is chosen.
NO_PROSE = re.compile(
    r"^\[[^\[\]]*\]$|^\{\{.*\}\}$|^(?:TODO|TBD|WIP)\b"
    r"|[a-z.] > [A-Z]|(?: [→|] [^→|]++){3}|^[\w -]{3,30} vs\.? [\w -]{3,30}$"
)
LOOKS = "seen|look|manner|topic|hue|side|fraction|tone"
BRACKETS = r"(?<=\w )\([^()]*\)"
TERSE = 12  # Words. A longer sentence is more often talk than a jotted rule.


@dataclass(frozen=True)
class Scope:
    """What the guideline as a whole tells about each of its clauses."""

    parts: Parts

    def passes_over(self, passage: Passage) -> bool:
        """Most of a brand book is about other things, and need not be cut into clauses."""
        return (
            self.parts.book
            and self.parts.of(passage) == "elsewhere"
            and not has("picture|lettering|marks", f"{passage.label} {passage.text}")
            and not any(has("delivery|topic.palette", title) for title in passage.context)
        )

    def can_be_seen(self, clause: Clause) -> bool:
        text, passage = clause.text, clause.passage
        if (passage.loose and FOOTER.search(passage.text)) or NO_PROSE.search(text) or _of_the_set(text):
            return False
        if clause.stance is None or (text.endswith("?") and clause.stance != "avoid" and _wonders(clause)):
            return False
        part, thing = self.parts.of(passage), core_of(text) or passage.label
        if states_size(text):
            return part != "elsewhere" or any(has("delivery", title) for title in passage.context)
        if (
            clause.stance == "avoid"
            and has("lettering|marks", thing)
            and only("lettering|embedded|joint|article|marks", thing)
        ):
            return True  # "Typography: none" is about the picture, whatever it stands under.
        if part == "elsewhere":
            return self._reaches_pictures(clause, thing) and not _is_unseen(clause)
        if any(has("topic.palette", title) for title in passage.context) and (
            find_colors(text, expected=True) or "{" in text
        ):
            return clause.stance == "avoid" or not is_reserved(f"{passage.label} {clause.sentence}")
        if (
            self.parts.book
            and not part
            and has("office", re.sub(BRACKETS, "", text))
            and not has("picture", text)
            and not has("topic", passage.label)
        ):
            return False  # The dos and don'ts of a whole brand are mostly about other things.
        if self.parts.design_system and self.parts.book and not part and len(thing.split()) > 3 and not _depicts(text):
            return False  # Those of a design system are about its interface, unless they say otherwise.
        if _is_unseen(clause) or not (thing or find_colors(text)):
            return False
        # A bullet is a rule unless there is evidence against it. Prose also chats, so it needs evidence in favour.
        return (passage.listed and not passage.loose and not _among_leftovers(passage)) or self._has_evidence(
            clause, part
        )

    def _reaches_pictures(self, clause: Clause, thing: str) -> bool:
        """Whether a clause is about pictures though its part is not."""
        text, passage, banned = clause.text, clause.passage, clause.stance == "avoid"
        if (banned and pattern(IN_PICTURES).search(text)) or pattern(OF_PICTURES).match(clause.sentence):
            return True
        # In a short guideline, a last check or a "Process: woodcut" may well be about the picture.
        named_look = has("look", text) and has("elsewhere", passage.label) and not has("office", text)
        return not self.parts.book and (CHECKLIST in passage.leads or named_look or (banned and _bans_marks(thing)))

    def _has_evidence(self, clause: Clause, part: Part | None) -> bool:
        text, passage = clause.text, clause.passage
        nearest = "".join(passage.context[:1])
        directed = (
            has("negation|contrast|preference", clause.sentence)
            or clause.stance == "avoid"
            or directs(text)
            or clause.condition
        )
        if has(PICTORIAL, text) or find_colors(text):
            return True
        if not directed and len(text.split()) > TERSE and not has("adjective", text):
            return False
        if has(LOOKS, text) or (has("picture", text) and has("verb|order", text)):
            return True
        if has("topic.palette", nearest) and not passage.loose:
            return bool(re.search(r"\d ?%|\d\d[-/:]\d\d|\w [A-Z]|[{$]", text)) or clause.stance == "avoid"
        if _among_leftovers(passage):
            return False
        placed = nearest not in self.parts.titles and (
            part == "imagery" or stance_of(nearest) or has("topic|principles", nearest)
        )
        jotted = (passage.loose and nearest not in self.parts.titles) or (
            not self.parts.chaptered and len(clause.sentence.split()) <= TERSE
        )
        return bool(directed or placed or (jotted and not starts("pronoun", text)))


def _of_the_set(text: str) -> bool:
    """That the pictures are to match each other, with no word of how they look, is nothing that one can show."""
    return has("matching", text) and only(f"matching|of_a_set|{FILLER}", text)


def _depicts(text: str) -> bool:
    return has(f"{LOOKS}|picture|thing|marks|lettering", text) or "{" in text or bool(find_colors(text))


def _bans_marks(thing: str) -> bool:
    """Logos at large are things in a picture. "The logo" is the brand's own, with rules of its own."""
    return bool(pattern(r"(?:[\w-]+ ){0,3}(?:logos|watermarks|brands)\b").match(thing)) and not has(
        "article", thing[:30]
    )


def _wonders(clause: Clause) -> bool:
    """A question in a checklist, which a yes would answer, is a rule."""
    passage = clause.passage
    return (
        not passage.listed
        or passage.text.count("?") > 1
        or bool(re.match("(?i)wh|how|w[aei]|do you (?:need|want)", clause.text))
    )


def _among_leftovers(passage: Passage) -> bool:
    return any(has("leftovers", title) and only("leftovers|joint", title) for title in passage.context[:1])


def is_reserved(text: str) -> bool:
    """Whether a colour is kept for something other than pictures."""
    if has("picture|topic.background", without("interface", text)):
        return False
    kept = has("reserved", text) and has("unseen|office|elsewhere|headline", text)
    return kept or (has("interface", text) and not has("color_role|lettering|headline|seen", text))


def _is_unseen(clause: Clause) -> bool:
    passage = clause.passage
    # A token's name, as in {colors.link}, says nothing of what the sentence is about, and nor does a reason.
    text, sentence = (pattern(r"\{[^{}]*\}|(?<=[\w,]) <reason>\s.*").sub("", w) for w in (clause.text, clause.sentence))
    if clause.stance == "avoid" and pattern(IN_PICTURES).search(text) and not has("paperwork", text):
        return False
    if has("unseen", text):
        return True
    if has(LOOKS if passage.listed else "seen|look|hue|tone", text) or find_colors(text):
        return False
    if has("unseen", sentence):
        return True
    # Office words are also motifs: "Laptops and spreadsheets" is a list of things, and so is all under "Subjects".
    motifs = has("topic", passage.label) or any(
        has("topic.subject|topic.characters", title) for title in passage.context
    )
    things = (
        clause.stance == "avoid"
        and len(core_of(text).split()) <= 4
        and not pattern(r"\b(?:the|die|den|nicht)\b").search(text)
    )
    of_pictures = clause.stance == "avoid" and starts("picture", text)
    return has("office", f"{passage.label} {re.sub(BRACKETS, '', text)}") and not (motifs or things or of_pictures)
