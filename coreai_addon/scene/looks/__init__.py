"""Materials, skies and lighting rigs."""
