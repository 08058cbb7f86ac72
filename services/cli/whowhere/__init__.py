"""Who is on screen, when, and where."""
