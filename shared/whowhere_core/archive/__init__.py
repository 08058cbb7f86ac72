"""Where videos, evidence and decisions are kept: a SQL database and a file store."""
