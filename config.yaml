# Every setting, with its default. Your own file overlays this one, key by key.
# Relative paths start at the working directory (--directory).

task: protein # or disease or table, which also lay the preset of that name over this file
seed: 0 # fixes the split, training and bootstrap; a list repeats the analysis
preset: null # a file in presets/, laid under your own settings
reproduce: null # an earlier run's provenance.json: use its settings and exactly its inputs
models: [blast, flat, weighted, bayesian] # the paper's; docs/models.md lists the others
external: {} # other tools' scores to evaluate too, as {name: file in CAFA format}
methods: {} # settings that a method declares itself, as {model: {setting: value}}

data: # each a path or a URL, compressed or not; null downloads it
  sequences: null # protein FASTA, or a Swiss-Prot flat file
  annotations: null # GAF, GPAD, or any table of ids and terms
  ontology: null # OBO, or a table of child and parent
  columns: null # where a table leaves a role open, its column: {id: Entry, term: GOs, evidence: Code}
  min_match: 0.5 # the run stops if a smaller share of a file's usable rows match the other inputs
  taxonomy: null # a table of lineages, or NCBI's taxdump; a Swiss-Prot flat file brings its own
  taxon_constraints: null # a folder with GO's only_in_taxon and never_in_taxon, or go-plus
  inferred: null # {sequences, annotations}: donors whose terms are evidence, and never truth
  later_annotations: null # for a temporal split only; never downloaded by default
  embeddings: null # HDF5 or npz with a vector for each protein; null computes them with ESM-2
  references: [] # further proteomes to learn from, each {sequences, annotations} or an organism
  features: null # table: text, Parquet or .xlsx with a row for each instance; or vectors by id
  train: null # table: a Clus ARFF file, in place of features, annotations and ontology
  valid: null # likewise
  test: null # likewise
  events: null # disease: an events table, or a folder of OMOP, MIMIC-IV, Synthea, MEDS or DE-SynPUF
  index_dates: null # disease: a table of patient and date, for an index date each
  hierarchies: [] # disease: edge tables, UMLS folders, or an ICD-10-CM release's tabular XML
  simulated_patients: null # disease: simulate this many patients' claims, in place of events

download:
  all_species: false # true downloads all of Swiss-Prot, and GO's taxon constraints
  taxon: 9606 # the organism's NCBI taxonomy id
  mnemonic: HUMAN # its UniProt mnemonic, which also names its GAF from release 2026-06-19
  gaf_name: goa_human # the name of its GAF in earlier releases
  uniprot_release: "2019_01" # YYYY_NN, or current
  go_release: "2018-07-02" # the date of a GO release, or current
  store: ~/.local/share/ontotail/store # keeps downloads, search results and embeddings
  attempts: 5 # tries for each request
  servers: # change these to use a mirror
    uniprot_archive: https://ftp.uniprot.org/pub/databases/uniprot/previous_releases # old releases
    uniprot_rest: https://rest.uniprot.org # the current release
    go_archive: https://release.geneontology.org # dated releases
    go_current: https://current.geneontology.org # current annotations
    go_ontology: https://purl.obolibrary.org/obo/go # the current ontology

labels:
  evidence: [EXP, IDA, IPI, IMP, IGI, IEP, TAS, IC] # annotations with other codes are dropped
  relations: [is_a, part_of] # annotations propagate up these edges
  min_positives: 5 # a term is predicted if this many training instances carry it
  roots: true # table: false leaves the ontology's roots out of the labels

split:
  method: random # random, homology, temporal, species or file
  file: null # a table of id and split (train, valid, test)
  valid: 0.1 # the share of proteins for validation
  test: 0.1 # the share for testing; a temporal split divides its new proteins valid : test
  test_taxa: [] # species: NCBI ids of the organisms to test on; empty chooses some
  valid_taxa: [] # species: likewise, for validation
  max_identity: 0.3 # a homology split keeps proteins together that are more identical than this

search:
  tool: blast # blast, or diamond (far faster)
  from_path: false # true uses the aligner on PATH even under --sdm conda
  shards: 16 # parallel BLAST jobs
  max_evalue: 10 # the aligner reports hits up to this E-value
  cap: null # the aligner reports this many hits for a protein; null is no limit
  max_hits: 250 # training hits kept for each protein
  neighbour_evalue: 0.1 # the best hit is a protein's neighbour up to this E-value

esm:
  model: facebook/esm2_t6_8M_UR50D # a name on Hugging Face, or a folder
  residues: null # a longer protein is embedded by an excerpt of this length; null takes all of it
  shards: 8 # parallel embedding jobs

train:
  device: auto # auto uses a GPU that torch sees; cuda also requests one, and the CUDA env; or cpu
  batch_size: 64 # proteins in a step
  max_epochs: 100 # an upper limit
  patience: 6 # stop after this many epochs with no better validation score

cnn: # the heads' values are the paper's Table 8; the weighted head takes the flat head's
  label_bias: true # each term's logit has a bias, which the paper's formula lacks
  neighbour_weight: 2.5 # the weight of the neighbour's terms when training starts
  adam_epsilon: 0.00000001 # a larger one slows the learning of terms with small gradients
  flat:
    learning_rate: 0.001 # for Adam
    filters: 64 # the paper's "embedding size"
    hidden: 512 # the paper's "middle layer size"
    keep_probability: 0.7 # one minus the dropout rate
  weighted:
    learning_rate: 0.001 # for Adam
    filters: 64 # convolution filters
    hidden: 512 # width of the dense layer
    keep_probability: 0.7 # one minus the dropout rate
  bayesian:
    learning_rate: 0.001 # for Adam
    filters: 128 # convolution filters
    hidden: 512 # width of the dense layer
    keep_probability: 0.7 # one minus the dropout rate

mlp: # the networks on embeddings, and those of the table task
  learning_rate: 0.0003 # for Adam
  hidden: 512 # width of a hidden layer
  hidden_layers: 1 # their number
  keep_probability: 0.6 # one minus the dropout rate
  input_keep_probability: null # the same for the input; null takes keep_probability
  weight_decay: 0 # an L2 penalty, beside a loss that is summed over labels
  each: {} # these, or batch_size, for one network only: {chmcnn: {hidden: 1024}}

cohort: # for the disease task
  index_date: null # history ends the day before, and the labels start
  date_format: null # such as "%d/%m/%Y", for dates that do not start with the year
  history_months: [12, 6, 3, 1, 1, 1] # the bins, oldest first
  label_months: 9 # the label window
  enrolment: history # who counts: history (an event in it), covered (by enrolment spans) or any
  covered_months: 1 # covered: how far the spans must reach past the index date
  training_share: 1.0 # train on this share of the training patients
  labels: null # ICD9CM, ICD10CM or any other vocabulary; null takes that of most diagnoses
  target_depth: leaf # or subcategory, category, section or chapter
  shards: 4 # parallel jobs; give about one for each 60,000 patients

patient_net: # the disease task's networks
  flat:
    learning_rate: 0.001 # for Adam
    embedding: 128 # width of the code embeddings
    layers: 0 # further dense layers
    hidden: 256 # their width
    activation: identity # or relu
    shared_weights: true # a code's input embedding is its label embedding
  weighted:
    learning_rate: 0.001 # for Adam
    embedding: 128 # width of the code embeddings
    layers: 0 # further dense layers
    hidden: 256 # their width
    activation: identity # or relu
    shared_weights: true # a code's input embedding is its label embedding
  bayesian:
    learning_rate: 0.001 # for Adam
    embedding: 128 # width of the code embeddings
    layers: 0 # further dense layers
    hidden: 256 # their width
    activation: identity # or relu
    shared_weights: true # a code's input embedding is its label embedding

logistic: # the disease task's baseline
  max_positives: 500 # a commoner code's regression sees a sample of this many

grid: # the paper's Table 7, and Table 3 for the last four
  enabled: false # true searches these values for each network, and keeps the best
  method: halving # halving stops the worse trials early; full trains every combination to the end
  learning_rate: [0.1, 0.01, 0.001, 0.0001, 0.00001] # values to try
  filters: [64, 128, 256] # values to try, for the CNN
  hidden: [128, 256, 512] # values to try
  keep_probability: [0.5, 0.7, 0.8, 0.9, 1.0] # values to try
  embedding: [64, 128, 256, 512] # values to try, for the disease task
  layers: [0, 1, 2] # likewise
  activation: [identity, relu] # likewise
  shared_weights: [false, true] # likewise

evaluate:
  bootstrap_samples: 500 # resamples of the test set behind each interval
  refit: false # table: true scores the test set after fitting again on train and valid together

two_stage: # Stage II of Huang's method, and local precision rates
  models: null # whose scores get them; null is similarity_bayes, if that is in models
  output: marginals # the labels to write: marginals, or map for the likeliest set
  threshold: null # a score or marginal from this up is a call; null takes the best validation F1's
  time_limit: 10 # seconds for one instance's integer programme
  shards: 2 # parallel jobs for each model

report:
  term: null # the term whose ancestors Figure 1 draws; null picks a rare one
  names: {} # what figures and tables call a model, as {model: name}
  focus: null # the model that gets the bands and the paired differences; null is the last
  min_count: 11 # a patient report shows no count of a code under this
  dpi: 200 # resolution of the PNG figures

model: # what is saved in results/model/
  method: null # any of `models`; null takes an ensemble, or else the Bayesian head, or the last
  refit: donors # all annotated instances are donors; true also retrains; false saves what was evaluated

predict:
  proteomes: {} # FASTA files to annotate, as a list or as {name: file}
  model: null # a saved model's folder, archive, URL or Hugging Face name, to use without training; null uses this run's
  embeddings: null # the proteomes' vectors, if the model was trained on data.embeddings
  shards: 8 # parallel jobs for each proteome
  formats: [tsv, html] # also csv, parquet, per-protein, cafa, gaf, goatools and topgo
  min_score: null # the threshold for a call; null takes one for each namespace, chosen on validation
  precision: null # or take the threshold that gave this precision on validation
  all: false # true gives ancestors and uninformative terms too
  taxa: {} # NCBI taxonomy ids for the GAF format, as {name: id}
