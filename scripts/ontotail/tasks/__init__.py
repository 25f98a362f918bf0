"""A task turns its own files into a `Dataset`."""
