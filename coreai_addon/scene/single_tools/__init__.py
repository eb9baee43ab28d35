"""The tools that have one handler. Each file is named as its tool."""
