"""A run's result in a few sentences and figures, for the top of the report and the terminal."""

from collections.abc import Mapping

import pandas as pd

from ontotail.report.differences import differences_of
from ontotail.report.names import Names

Tables = Mapping[str, pd.DataFrame]


def finding(tables: Tables, names: Names) -> list[str]:
    """Which model leads on the rarest terms, by how much, and whether that is beyond noise."""
    rare = _rarest(tables["binned"]).sort_values("value", ascending=False, kind="stable")
    pooled = tables["micro"].query("metric == 'ap'").dropna(subset="value")
    if rare.empty or pooled.empty:
        return ["No term with 5 to 1,000 training positives has a test positive."]
    first, overall = rare.iloc[0], pooled.loc[pooled["value"].idxmax()]
    leader, count = names(first["model"]), first["labels"]
    where = (
        f"On the rarest terms ({first['bin'].replace('-', ' to ')} training positives; "
        f"{count:,} term{'s' * int(count != 1)} tested)"
    )
    if len(rare) == 1:
        return [
            f"{where}, {leader} has an average precision of {first['value']:.3f}.",
            f"With all terms pooled it has {overall['value']:.3f}.",
        ]
    second, focus = rare.iloc[1], names.focus(tables["binned"]["model"])
    leads = differences_of(first["model"], tables["differences"])
    leads = leads[(leads["table"] == "binned") & (leads["bin"] == first["bin"])]
    leads = leads[leads["metric"] == "ap"].set_index("baseline")
    sentences = [
        f"{where}, {leader} has the highest average precision: {first['value']:.3f}, "
        f"against {second['value']:.3f} for {names(second['model'])}.",
        f"That lead {_judged(leads.loc[second['model']])}.",
    ]
    if names.chosen and focus not in (first["model"], second["model"]):
        sentences.append(f"Its lead over {names(focus)} {_judged(leads.loc[focus])}.")
    else:
        best = (
            "it is also" if overall["model"] == first["model"] else f"{names(overall['model'])} is"
        )
        sentences.append(f"With all terms pooled, {best} highest, at {overall['value']:.3f}.")
    return sentences


def headline(tables: Tables, names: Names) -> pd.DataFrame:
    """A row for each model, with the figures that are quoted most."""
    rare = _rarest(tables["binned"])
    columns = {f"AP, {name} positives": rows for name, rows in rare.groupby("bin")}
    columns["AP, pooled"] = tables["micro"].query("metric == 'ap'")
    if "cafa" in tables:
        for namespace, rows in tables["cafa"].query("metric == 'fmax'").groupby("namespace"):
            columns[f"Fmax, {str(namespace).split('_')[-1]}"] = rows
    table = pd.DataFrame({name: rows.set_index("model")["value"] for name, rows in columns.items()})
    return table.rename(index=names).rename_axis(None)


def _rarest(binned: pd.DataFrame) -> pd.DataFrame:
    """Each model's average precision in the rarest bin that has a test positive."""
    scored = binned[binned["metric"] == "ap"].dropna(subset="value")
    return scored[scored["bin"].isin(scored["bin"].head(1))]


def _judged(lead: pd.Series) -> str:
    size = f"is {lead['value']:.3f}"
    ends = f"{lead['low']:z.3f} to {lead['high']:z.3f}".replace("-", "−")
    if pd.isna(lead["low"]):
        return f"{size}, with no interval to judge it by"
    if "seeds" in lead:
        held = "holds in every seed" if lead["low"] > 0 else "does not hold in every seed"
        return f"{size}, and {held} ({ends})"
    if lead["low"] > 0:
        return f"{size}, and its 95% interval ({ends}) clears zero"
    return f"{size}, but its 95% interval ({ends}) includes zero, so it may be noise"
