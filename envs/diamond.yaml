# The fast aligner.
channels:
  - conda-forge
  - bioconda
dependencies:
  - diamond=2.1.3
