"""Keyframes, actions and NLA tracks."""
