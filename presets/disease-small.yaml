# The paper's low-data case: its cohort, a 2% training sample, and Table 4. For the search of
# Table 3, add `grid: {enabled: true}`.
task: disease
cohort: {enrolment: covered, training_share: 0.02}
patient_net:
  flat: &flat {learning_rate: 0.00001, embedding: 512, layers: 0, activation: identity}
  weighted: *flat
  bayesian: {learning_rate: 0.0001, embedding: 256, layers: 0, activation: identity}
grid:
  learning_rate: [0.01, 0.001, 0.0001, 0.00001, 0.000001]
  embedding: [64, 128, 256, 512]
