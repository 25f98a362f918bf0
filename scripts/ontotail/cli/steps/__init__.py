"""The commands that rules call. Each has `arguments(parser)` and `run(args)`."""
