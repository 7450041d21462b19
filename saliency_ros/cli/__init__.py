"""The `saliency` command: one module a subcommand, each imported only when it is run."""
