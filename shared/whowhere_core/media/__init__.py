"""Reading video files: what they hold, their pictures and their sound, on one timeline."""
