"""Unity's components, each made of what Blender has. `catalog.COMPONENTS` lists them."""
