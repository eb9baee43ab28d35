"""The `coreai` command."""
