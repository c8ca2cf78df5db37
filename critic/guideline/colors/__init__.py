"""The colours that a guideline gives, and what they add up to."""
