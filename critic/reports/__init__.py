"""Exports, review sheets and findings. They write what the records say, and decide nothing."""
