"""Methods. Each fits a `Predictor` to a `Dataset`; `registry.py` lists them."""
