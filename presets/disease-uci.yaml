# For the output of scripts/convert_uci_diabetes.py. Most of its codes are cut to the category, and
# with 17,000 patients a test set of 5% would hold too few rare ones.
task: disease
models: [logistic, boosting, flat, bayesian, ensemble]
data: {events: events.csv}
cohort: {index_date: 2010-01-01, target_depth: category, shards: 1}
split: {valid: 0.1, test: 0.2}
