"""Questions of geometry: what is where, and what touches what."""
