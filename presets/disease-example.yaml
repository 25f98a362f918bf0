# The disease task on simulated claims. It tests the code, and is no evidence for the paper's claim.
task: disease
data: {simulated_patients: 10000}
cohort: {index_date: 2015-01-01, enrolment: covered, shards: 2}
