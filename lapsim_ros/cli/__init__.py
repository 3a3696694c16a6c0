"""The `lapsim` command, one file for each subcommand."""
