"""Reading tables/differences.tsv, which holds each pair of models in one order only."""

import pandas as pd

LOWER_IS_BETTER = ("smin", "ece")
_UNRANKED = ("coverage", "precision")  # more of either, at some threshold, is not better
_MEASURE = ["namespace", "bin", "metric"]


def differences_of(model: str, differences: pd.DataFrame) -> pd.DataFrame:
    """`model` minus each other model, which is named in `baseline`."""
    turned = differences[differences["baseline"] == model]
    turned = turned.assign(
        model=model,
        baseline=turned["model"],
        value=-turned["value"],
        low=-turned["high"],
        high=-turned["low"],
    )
    return pd.concat([differences[differences["model"] == model], turned], ignore_index=True)


def clear_leaders(results: pd.DataFrame, differences: pd.DataFrame, table: str) -> pd.Series:
    """Marks the rows of `results` whose model is ahead of every other by more than noise.

    That is, each of its paired differences has an interval that is wholly on the better side of 0.
    """
    keys, leaders = [key for key in _MEASURE if key in results], set()
    paired = differences[(differences["table"] == table) & ~differences["metric"].isin(_UNRANKED)]
    for model in results["model"].unique():
        own = differences_of(model, paired)
        ahead = (own["low"] > 0).mask(own["metric"].isin(LOWER_IS_BETTER), own["high"] < 0)
        of_all = ahead.groupby([own[key] for key in keys]).all()
        leaders |= {(model, *measure) for measure in of_all.index[of_all]}
    rows = results[["model", *keys]].itertuples(index=False, name=None)
    return pd.Series([row in leaders for row in rows], results.index, bool)
