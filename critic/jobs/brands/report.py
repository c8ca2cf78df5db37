"""What `critic brand` gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from critic.guideline import Guideline
from critic.jobs.brands.pictures import Offer
from critic.jobs.brands.proving import Proof

SIDES = {"references": "approved", "rejected": "rejected"}


@dataclass(frozen=True)
class Brand:
    guideline: Guideline
    path: Path
    pictures: Sequence[Offer]
    proof: Proof
    notes: Sequence[str]

    @property
    def name(self) -> str:
        return self.guideline.name

    def summary(self) -> dict[str, Any]:
        pictures = [o.model_dump(mode="json", exclude={"proposed"}) | {"side": SIDES[o.side]} for o in self.pictures]
        own = {"path": str(self.path), "questions": self.guideline.questions, "pictures": pictures}
        proof = self.proof.model_dump(mode="json") | {"tally": self.proof.tally}
        return self.guideline.summary() | own | proof | {"notes": list(self.notes)}
