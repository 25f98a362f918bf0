"""One reader for each layout of patient records. All give the batches that `tables` describes."""
