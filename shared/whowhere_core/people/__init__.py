"""People across videos: linking, teaching, corrections, protection and erasure."""
