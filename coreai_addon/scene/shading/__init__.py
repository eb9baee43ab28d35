"""Materials and worlds."""
