"""What `ontotail run` shows in place of Snakemake's own output."""
