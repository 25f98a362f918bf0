# ESM-2 embeddings on a GPU.
# PyPI's torch for Linux brings CUDA along, so this builds on a login node that has no GPU.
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
  - openpyxl=3.1.5
  - pyarrow=25.0.0
  - safetensors=0.8.0
  - huggingface_hub=1.32.0
  - numba=0.68.0
  - jinja2=3.1.6
  - h5py=3.16.0
  - biopython=1.88
  - pip
  - pip:
      - torch==2.13.0
