"""Shots, face tracks, their embeddings and the motion of their lips."""
