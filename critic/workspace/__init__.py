"""The workspace: one folder that stores all of a user's work. It judges and draws nothing."""

from critic.workspace.runs import Run
from critic.workspace.store import Workspace

__all__ = ["Run", "Workspace"]
