"""Node trees of any kind."""
