# Huang's two stages on proteins; Stage II and the rates are also tried on the Bayesian head.
models: [blast, bayesian, similarity_bayes]
search:
  tool: diamond
two_stage:
  models: [bayesian, similarity_bayes]
