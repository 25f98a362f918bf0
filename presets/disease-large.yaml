# The paper's high-data case: its cohort, and Table 6. For the search of Table 5, add
# `grid: {enabled: true}`.
task: disease
cohort: {enrolment: covered, shards: 160}
patient_net:
  flat: &flat {learning_rate: 0.0001, embedding: 512, layers: 0, activation: relu}
  weighted: *flat
  bayesian: {learning_rate: 0.0001, embedding: 512, layers: 0, activation: identity}
grid:
  learning_rate: [0.001, 0.0001, 0.00001]
  embedding: [256, 512]
