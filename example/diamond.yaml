# Laid over config.yaml by `ontotail demo` where DIAMOND is on PATH and BLAST is not.
search:
  tool: diamond
