"""Where models come from, and how they run."""
