# Snakemake picks this up by itself. After a kill, redo whatever was under way.
rerun-incomplete: true
