"""Guided mode: a small model picks a few plain verbs, and then writes one plan that is held to a schema."""
