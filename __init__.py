"""CoreAI for Blender: the add-on."""
