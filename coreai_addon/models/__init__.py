"""Clients for model servers: one file for each wire format."""
