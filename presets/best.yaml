# The model to use, `ensemble`, beside the paper's and reimplementations of the strongest recipes.
# For the ensemble alone, set `models: [ensemble]` in your own file.
models: [naive, vote, embedding_knn, bayesian, chmcnn, deepgoplus, interlabelgo, ensemble]
search:
  tool: diamond
mlp:
  each: # the rivals' best settings on human validation proteins
    mlp_ranking: {learning_rate: 0.001, batch_size: 256}
