# The defaults that differ for the disease task. `task: disease` lays this under everything else.
task: disease
models: [logistic, flat, bayesian]
split: {valid: 0.05, test: 0.05}
train: {batch_size: 256, patience: 3}
