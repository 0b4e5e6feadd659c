"""A study in words and tables: a few findings, and a page beside its figures."""

import html
from collections.abc import Sequence
from pathlib import Path
from string import Template

import pandas as pd

from tumble.draw import theme
from tumble.lab.paper import published
from tumble.lab.paper.figures import HEADINGS, MIDDLE
from tumble.lab.paper.grid import SERIES, TRUE_RANGE, recompute, reproduces
from tumble.lab.paper.recipe import BATCH
from tumble.lab.paper.study import Study

_TEMPLATE = Path(__file__).with_name("report.html")


def findings(study: Study) -> list[str]:
    facts = study.facts()
    low, median, high = facts["series_over_true_range"].values()
    gain = published.RMSE / study.on_series.rmse
    compared = f"{gain:,.0f} times better than the paper" if gain >= 2 else "on the same rows"
    return [
        f"{facts['labels_reproduced']} of the paper's {facts['labels_printed']} tabulated labels "
        "reproduce to their printed digits.",
        f"Its recipe reaches a test RMSE of {study.by_recipe.rmse:.3g} m at epoch "
        f"{facts['epochs']}. The paper reports {published.RMSE} m at epoch {published.EPOCHS}.",
        f"Its labels are not the ranges: they are {low:.2g} to {high:.2g} times as long, and "
        f"typically {median:.3g} times.",
        f"{study.on_series.model} reaches {study.on_series.rmse:.2g} m on its labels, {compared}, "
        f"and {study.on_true_range.rmse:.2g} m on the true ranges.",
    ]


def write_report(study: Study, path: Path) -> None:
    facts, history = study.facts(), study.network.test_rmse
    late = history[4 * len(history) // 5 :]
    page = Template(_TEMPLATE.read_text("utf-8")).substitute(
        ink=theme.INK,
        paper=theme.PAPER,
        caption=theme.CAPTION,
        rule=theme.RULE,
        title=published.TITLE,
        year=published.YEAR,
        gravity=published.GRAVITY,
        rate=published.LEARNING_RATE,
        paper_epochs=published.EPOCHS,
        batch=BATCH,
        epochs=facts["epochs"],
        rows=f"{facts['rows']:,}",
        test_rows=f"{facts['test_rows']:,}",
        impossible=f"{facts['labels_impossible']:,}",
        late_low=f"{late.min():.2g}",
        late_high=f"{late.max():.2g}",
        middle=", ".join(f"{HEADINGS[name]} {value}" for name, value in MIDDLE.items()),
        findings="\n".join(f"<li>{html.escape(line)}</li>" for line in findings(study)),
        labels=_labels(published.LABELS, "#.17g").to_html(index=False, border=0),
        predictions=_predictions(study).to_html(index=False, border=0),
        scores=_scores(study).to_html(index=False, border=0),
    )
    path.write_text(page, "utf-8")


def _labels(rows: Sequence[published.Row], digits: str) -> pd.DataFrame:
    ours = recompute(rows)
    inputs = {heading: ours[name].map("{:g}".format) for name, heading in HEADINGS.items()}
    results: dict[str, object] = {
        "paper's label": [row.label for row in rows],
        "our label": [format(label, digits) for label in ours[SERIES]],
        "same digits": ["yes" if reproduces(row) else "no" for row in rows],
        "true range": ours[TRUE_RANGE].map("{:.6f}".format),
    }
    return pd.DataFrame(inputs | results)


def _predictions(study: Study) -> pd.DataFrame:
    table = _labels(published.PREDICTIONS, ".8f")
    for heading, values in (
        ("paper's prediction", [float(row.prediction) for row in published.PREDICTIONS]),
        ("our run of its recipe", study.by_recipe.tabulated),
        (study.on_series.model, study.on_series.tabulated),
    ):
        table.insert(len(table.columns) - 1, heading, [f"{value:.6f}" for value in values])
    return table


def _scores(study: Study) -> pd.DataFrame:
    rows = [["the paper", SERIES, str(published.RMSE), "", ""]]
    for trial in study.trials:
        errors = f"{trial.rmse:.3g}", f"{trial.errors.max():.3g}"
        rows.append([trial.model, trial.labels.replace("_", " "), *errors, f"{trial.seconds:.0f}"])
    return pd.DataFrame(rows, columns=["model", "labels", "RMSE (m)", "worst (m)", "seconds"])
