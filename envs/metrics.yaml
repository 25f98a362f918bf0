# Methods that need no torch, metrics and result tables.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - numpy=2.5.4
  - pandas=3.0.6
  - scipy=1.18.1
  - xopen=2.1.0
  - openpyxl=3.1.5
  - numba=0.68.0
  - pyarrow=25.0.0
  - scikit-learn=1.9.1
  - jinja2=3.1.6
  - safetensors=0.8.0
  - lightgbm=4.7.0
