"""`coreai eval`: scene tasks, their graders, and the report."""
