"""Scores against a user's own reference: named faces, diarization and search."""
