"""Names that both the config and the command line accept."""

FORMATS = ("tsv", "csv", "parquet", "cafa", "gaf", "goatools", "topgo", "html")
