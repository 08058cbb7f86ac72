"""One module a command. Each imports what it runs only when it runs, so `--help` is quick."""
