"""Bringing a brand into the workspace: its guide, its pictures, and the proof of the one on the other."""
