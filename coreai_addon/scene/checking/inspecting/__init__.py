"""Describes the parts of a file in plain values, for `inspect`."""
