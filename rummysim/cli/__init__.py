"""This package holds what all subcommands share: options, completion, output and Ctrl-C."""
