"""What the Snakefile needs before any job starts. It needs no package that Snakemake lacks."""
