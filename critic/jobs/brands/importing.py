"""A guide and its pictures become a guideline in the workspace. Doing it again adds only what is new."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from slugify import slugify

from critic.critique import Critic
from critic.critique.checklist import ENOUGH_REFERENCES
from critic.critique.proposal import propose
from critic.errors import InputError
from critic.files import read_text
from critic.guideline import Guideline, editing
from critic.guideline.documents import markdown_of
from critic.guideline.front_matter import read_front_matter
from critic.images import Picture
from critic.jobs.brands import origins, pictures
from critic.jobs.brands.bundles import Bundle, bundle_of
from critic.jobs.brands.origins import Origin
from critic.jobs.brands.pictures import Offer
from critic.judges.local.screening import reason_to_leave_out
from critic.judges.references import MOST_REFERENCES
from critic.watch import Watch
from critic.workspace.catalog import inside
from critic.workspace.store import Workspace


@dataclass(frozen=True)
class Imported:
    name: str
    offers: Sequence[Offer]  # The path of one that was taken is that of the workspace's copy.
    notes: Sequence[str]


@dataclass(frozen=True)
class Importer:
    workspace: Workspace
    critic: Critic  # Nothing is sent to a remote judge.
    watch: Watch
    _notes: list[str] = field(default_factory=list)

    def run(
        self, sources: Sequence[Path], name: str = "", approved: Sequence[Path] = (), rejected: Sequence[Path] = ()
    ) -> Imported:
        """`sources` is a guide, a zip, a folder, or a guide and pictures that came together. It may be empty."""
        with tempfile.TemporaryDirectory() as scratch:
            untitled = Bundle(approved[0].resolve().stem if approved else "")
            bundle = bundle_of(sources, Path(scratch)) if sources else untitled
            offers = [
                *pictures.given([*rejected, *bundle.rejected], "rejected"),
                *pictures.given([*approved, *bundle.approved], "references"),
            ]
            title = " ".join((name or bundle.title).split())
            if bundle.guide and not name and (known := self._in_catalog(bundle.guide)):
                origin = dict(origins.origins(self.workspace.catalog)).get(known, Origin())
                return self._add(known, origin, self._screened(offers))
            origin = Origin(title=slugify(title, max_length=60) or "guideline")
            if bundle.guide:
                self.watch.report(f"Reading {bundle.guide.name}")
                text = markdown_of(bundle.guide)
                offers += pictures.named_in(text, bundle.guide.absolute().parent)
                offers += pictures.shown_in(bundle.guide, Path(scratch))
                source = str((sources[0] if len(sources) == 1 else bundle.guide).resolve())
                origin = origin.model_copy(update={"source": source, "text": self._portable(text)})
            offers = self._screened(offers)
            if copy := self._earlier(origin, offers, named=bool(name)):
                return self._add(copy[0], self._update(*copy, origin) if bundle.guide else copy[1], offers)
            if not bundle.guide:
                origin = origin.model_copy(update={"text": self._proposed(title, offers)})
            return self._add(self.workspace.add_guideline(origin.title, origin.text), origin, offers)

    def _in_catalog(self, guide: Path) -> str | None:
        name = self.workspace.catalog.name_of("guideline", guide)
        return name if isinstance(name, str) else None

    def _portable(self, text: str) -> str:
        """The text without the names of files beside the guide. Its pictures come back under new names."""
        front = read_front_matter(text)
        if front.references or front.rejected:
            text = editing.with_settings(text, references=None, rejected=None)
        if front.rubric and front.rubric not in self.workspace.catalog.files("rubric"):
            text = editing.with_settings(text, rubric=None)
            self._notes.append(f"The rubric {front.rubric} is not in the workspace, so the default one is used.")
        return text.encode(errors="replace").decode()

    def _earlier(self, new: Origin, offers: Sequence[Offer], *, named: bool) -> tuple[str, Origin] | None:
        """The guideline that an earlier import of the same brand made, or that the given name means."""
        catalog = self.workspace.catalog
        digests = {Picture(offer.path).digest for offer in offers if offer.path and not offer.left_out}
        known = dict(origins.origins(catalog))
        for name, old in known.items():
            if new.source:
                same = old.source == new.source or (old.title, old.text) == (new.title, new.text)
            else:
                same = not old.source and not digests.isdisjoint(digest for digest, _ in old.offered)
            if same and (not named or new.title in (name, old.title)):
                return name, old
        if not (named and catalog.own("guideline", new.title).is_file()):
            return None
        old = known.get(new.title, Origin())
        if new.source and not old.source:
            raise InputError(f"The guideline {new.title} exists, and is not from a guide. Give another name.")
        return new.title, old

    def _update(self, name: str, old: Origin, new: Origin) -> Origin:
        """Take over what has changed in the guide, unless the designer has edited it. Gives the origin to keep."""
        if new.text == old.text:
            return old
        Guideline.parse(new.text)  # One that cannot be read replaces nothing.
        text = editing.updated(self.workspace.guideline_text(name), old.text, new.text)
        self.workspace.save_guideline(name, text, "The guide was imported again")
        if editing.body_of(text) == editing.body_of(new.text):
            self._notes.append(f"The guide has changed, and {name} was brought up to date.")
        elif editing.body_of(old.text) != editing.body_of(new.text):
            self._notes.append(
                f"The guide has changed, but you have edited {name}, so your text stays. "
                "To read the new guide, import it under another name."
            )
            return old
        return old.model_copy(update={"text": new.text, "source": new.source})

    def _proposed(self, title: str, offers: Sequence[Offer]) -> str:
        ours = [Picture(o.path) for o in offers if o.path and o.side == "references" and not o.left_out]
        if len(ours) < ENOUGH_REFERENCES:
            fault = next((f" {offer.source}: {offer.left_out}" for offer in offers if offer.left_out), "")
            raise InputError(f"Give a guide, or at least {ENOUGH_REFERENCES} approved pictures.{fault}")
        critic = replace(self.critic, judge=None) if self.critic.remote else self.critic
        if not critic.judge:
            self._notes.append(
                "Only what can be measured is proposed. The local judge also finds the medium and traits."
            )
        else:
            critic.judge.prepare(self.watch)
        return propose(title, ours[:MOST_REFERENCES], critic, self.watch)

    def _screened(self, offers: Sequence[Offer]) -> list[Offer]:
        """Without those that cannot be read, that come twice, or that are no artwork."""
        screened, seen = [], dict[str, Offer]()
        siglip = self.critic.likeness.siglip
        for done, offer in enumerate(offers):
            self.watch.report("Looking over the pictures", done / len(offers))
            reason = offer.left_out
            if offer.path and not reason:
                try:
                    (picture := Picture(offer.path)).size  # noqa: B018 - a file that is no image is refused.
                    if first := seen.get(picture.digest):
                        reason = f"It is the same picture as {first.source}."
                    elif offer.proposed and siglip:
                        siglip.prepare(self.watch)
                        reason = reason_to_leave_out(picture, siglip)
                    seen.setdefault(picture.digest, offer)
                except InputError as error:
                    reason = str(error)
            screened.append(offer.leaving_out(reason))
        return screened

    def _add(self, name: str, origin: Origin, offers: Sequence[Offer]) -> Imported:
        """Name the new pictures in the guideline. One that was taken before stays wherever the designer has put it."""
        catalog, offered, told = self.workspace.catalog, list(origin.offered), []
        kept = self._kept(catalog.find("guideline", name))
        changes: dict[editing.Side, list[str]] = {"references": [], "rejected": []}
        for offer in offers:
            if offer.left_out or not offer.path:
                told.append(offer.model_copy(update={"path": None}))
                continue
            picture = Picture(offer.path)
            is_new = (picture.digest, offer.side) not in offered and not (offer.proposed and picture.digest in kept)
            if picture.digest not in kept and (not is_new or len(kept) >= MOST_REFERENCES):
                reason = f"A guideline takes up to {MOST_REFERENCES} pictures." if is_new else "You removed it."
                told.append(offer.model_copy(update={"path": None, "left_out": reason}))
                continue
            if is_new:
                file = kept[picture.digest][0] if picture.digest in kept else pictures.keep(catalog, picture)
                kept[picture.digest] = file, offer.side
                changes[offer.side].append(file)
                origin = origin.replace(unconfirmed=origin.unconfirmed or offer.proposed)
                offered.append((picture.digest, offer.side))
            file, side = kept[picture.digest]
            told.append(offer.model_copy(update={"path": catalog.folder / "guidelines" / file, "side": side}))

        if any(changes.values()):
            text = self.workspace.guideline_text(name)
            for side, files in changes.items():
                text = editing.with_pictures(text, files, side)
            self.workspace.save_guideline(name, text, "Pictures added")
        origins.record(catalog, name, origin.model_copy(update={"offered": tuple(offered)}))
        return Imported(name, told, self._notes)

    @staticmethod
    def _kept(guideline: Path) -> dict[str, tuple[str, editing.Side]]:
        """The name and the side of each picture that the guideline has, by its digest."""
        kept = {}
        for offer in pictures.named_in(read_text(guideline), guideline.parent):
            with suppress(InputError):
                kept[Picture(inside(guideline.parent, offer.source)).digest] = offer.source, offer.side
        return kept
