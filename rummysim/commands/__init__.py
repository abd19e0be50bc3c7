"""This package holds the `rummysim` command, and those of its subcommands that are no kind of run."""
