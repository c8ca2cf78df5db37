"""The `local` judge: SigLIP 2 and a small vision-language model, on this machine."""

from critic.judges.local.judge import DEFAULT_MODEL, LocalJudge
from critic.judges.local.vlm import LARGE_MODEL

__all__ = ["DEFAULT_MODEL", "LARGE_MODEL", "LocalJudge"]
