# Downloads, input files, the data set and hit tables.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - numpy=2.5.4
  - pandas=3.0.6
  - scipy=1.18.1
  - xopen=2.1.0
  - openpyxl=3.1.5
  - pyarrow=25.0.0
  - biopython=1.88
  - goatools=1.6.4
  - requests=2.34.2
  - tenacity=9.2.1
  - h5py=3.16.0
