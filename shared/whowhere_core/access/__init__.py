"""Who may use an archive, and the record of what they did."""
