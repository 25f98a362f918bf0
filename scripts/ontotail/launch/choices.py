"""Names that both the config and the command line accept."""

FORMATS = ("tsv", "csv", "parquet", "per-protein", "cafa", "gaf", "goatools", "topgo", "html")
