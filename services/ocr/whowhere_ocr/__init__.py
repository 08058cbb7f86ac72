"""Text on screen, and the names in it."""
