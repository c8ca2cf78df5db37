"""The loop: generate, critique, repair."""

from critic.refine.loop import Loop, Noted, Stopped, worst_cost
from critic.refine.records import Attempt, RunSettings, Stop, best_of

__all__ = ["Attempt", "Loop", "Noted", "RunSettings", "Stop", "Stopped", "best_of", "worst_cost"]
