"""Objects, their hierarchy and their collections."""
