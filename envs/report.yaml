# Figures and pages.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - numpy=2.5.4
  - pandas=3.0.6
  - scipy=1.18.1
  - xopen=2.1.0
  - requests=2.34.2
  - tenacity=9.2.1
  - matplotlib-base=3.11.2
  - jinja2=3.1.6
  - pyarrow=25.0.0
  - safetensors=0.8.0
