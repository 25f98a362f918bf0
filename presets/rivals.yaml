# The paper's model beside reimplementations of the strongest published recipes.
models:
  [naive, blast, vote, embedding_knn, flat, bayesian, chmcnn, deepgoplus, interlabelgo]
search:
  tool: diamond
