"""Methods on patients' histories."""
