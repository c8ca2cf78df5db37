"""Criteria and judges become a Critique."""

from critic.critique.critic import Critic
from critic.critique.record import Critique, Override
from critic.critique.standard import Standard

__all__ = ["Critic", "Critique", "Override", "Standard"]
