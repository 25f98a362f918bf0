# Snakemake picks this up by itself. After a kill, redo whatever was under way.
rerun-incomplete: true
# An aligner writes its complaints only to its log.
show-failed-logs: true
# Record what each job asked for beside what it used; benchmarks/resources.py compares them.
benchmark-extended: true
# The default scheduler starts a solver each time that a job ends.
scheduler: greedy
