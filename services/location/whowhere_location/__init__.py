"""What place each shot shows."""
