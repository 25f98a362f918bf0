# `--preset paper` on the human data, with the part of the grid that fits in an hour on one core.
# Add it after human.yaml. docs/results.md has the commands.
preset: paper
models: [blast, flat, bayesian]
grid: {learning_rate: 0.001, filters: [64, 128, 256], hidden: 512, keep_probability: 0.7}
