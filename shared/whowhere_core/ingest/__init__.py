"""Bringing in videos that stay where they are: by reference, from a tree, from a watch folder."""
