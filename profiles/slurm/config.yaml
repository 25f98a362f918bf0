# Each rule states its own threads, memory and runtime, and asks for more on a retry.
executor: slurm
jobs: 200
local-cores: 2
retries: 2
keep-going: true
latency-wait: 60
slurm-requeue: true
