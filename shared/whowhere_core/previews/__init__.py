"""Showing a video in a browser: its own file, a preview made on demand, and stills."""
