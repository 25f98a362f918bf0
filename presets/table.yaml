# The defaults that differ for the table task. `task: table` lays this under everything else.
# The networks' settings were chosen on the validation files of the yeast benchmarks.
task: table
models: [flat, bayesian, ensemble]
train: {max_epochs: 200, patience: 15}
mlp:
  learning_rate: 0.001
  hidden_layers: 2
  keep_probability: 0.3
  input_keep_probability: 0.8
  weight_decay: 0.007
  each:
    bayesian: {weight_decay: 0.003}
