# C-HMCNN's protocol, for Clus ARFF files in data.train, data.valid and data.test.
# The figure to compare is the `ap` of tables/micro.tsv.
task: table
models: [chmcnn, ensemble]
labels: {min_positives: 0, roots: false}
evaluate: {refit: true}
