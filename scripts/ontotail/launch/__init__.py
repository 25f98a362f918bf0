"""What the Snakefile needs before any job starts. It imports nothing heavy."""
