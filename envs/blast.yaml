# The paper's version. It needs old libraries, so nothing else goes in this env.
channels:
  - conda-forge
  - bioconda
dependencies:
  - blast=2.7.1
