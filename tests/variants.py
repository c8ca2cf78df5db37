"""Guidelines whose variants and doubts are set by the test, so that how the reader finds them is not the point."""

from critic import Guideline
from critic.guideline import model
from critic.guideline.rule import Variant
from tests.fakes import OAT, TEAL

NAVY = "#101A30"
LIGHT, DARK = Variant(name="On light", line=1, ground="light"), Variant(name="On dark", line=2, ground="dark")
GROUNDS = {LIGHT: f"- Only {TEAL} and {OAT}\n", DARK: f"- Only {TEAL} and {NAVY}\n"}


def with_variants(sections, common=""):
    """`sections` gives each variant's bullets."""
    rules = [
        rule.model_copy(update={"id": f"{rule.id}.{number}", "variants": (variant.name,)})
        for number, (variant, text) in enumerate(sections.items(), 1)
        for rule in Guideline.parse(text).rules
    ]
    guideline = Guideline.parse(common)
    return guideline.model_copy(update={"rules": (*guideline.rules, *rules), "variants": tuple(sections)})


def read_as(monkeypatch, title, guideline):
    """Any text under this title is read as the guideline, with its own front matter."""
    read = model._fields
    stated = {"rules": guideline.rules, "variants": guideline.variants}
    monkeypatch.setattr(model, "_fields", lambda text: read(text) | (stated if f"# {title}\n" in text else {}))
