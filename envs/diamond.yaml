# The fast aligner, in the first version that has builds for ARM.
channels:
  - conda-forge
  - bioconda
dependencies:
  - diamond=2.1.11
