"""Pictures and lights."""
