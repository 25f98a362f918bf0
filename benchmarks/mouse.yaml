# Mouse as a reference, over human.yaml.
data:
  references:
    - sequences: data/mouse/swissprot_mouse_2014-01.fasta.gz
      annotations: data/mouse/goa_mouse_2019-01-14.gaf.gz
