"""What makes one thing move another: constraints, drivers, bones, skin weights and shape keys."""
