"""Copies of an archive, made and put back while it is in use."""
