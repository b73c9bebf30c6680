"""Answers that experts have saved, which are cited like documents."""
