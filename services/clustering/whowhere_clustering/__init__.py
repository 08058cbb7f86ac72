"""From evidence to named people."""
