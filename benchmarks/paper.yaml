# `--preset paper` on the human data; add it after human.yaml. docs/results.md has the commands.
preset: paper
models: [blast, flat, bayesian]
# Two of the grid's 225 trials for each head, and the one that each head's validation loss chose.
grid: {enabled: false, learning_rate: 0.001, filters: [128, 256], hidden: 512, keep_probability: 0.7}
cnn: {flat: {filters: 128}, bayesian: {filters: 256}}
