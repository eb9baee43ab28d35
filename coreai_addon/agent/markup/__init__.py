"""The markup in which model families write their reasoning and their calls, and how it is read."""
