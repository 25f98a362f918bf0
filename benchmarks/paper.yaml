# `--preset paper` on the human data, with two of the grid's 225 trials for each head.
# Add it after human.yaml. docs/results.md has the commands.
preset: paper
models: [blast, flat, bayesian]
grid: {learning_rate: 0.001, filters: [128, 256], hidden: 512, keep_probability: 0.7}
