"""The rigid body world."""
