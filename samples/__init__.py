"""Tables that open in one click, with no network.

titanic.csv is titanic3, courtesy of the Vanderbilt University Department of Biostatistics (hbiostat.org/data).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_diabetes

from whatmatters.analysis.study.dataset import PROBES
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import read_table, table_from_frame

from .survey import generated_survey

TITANIC = Path(__file__).with_name("titanic.csv")


@dataclass(frozen=True)
class Sample:
    label: str
    # For its card on the welcome page. Without one, it is offered only once a table is open.
    about: str
    study: Callable[[], Study]


@cache
def titanic() -> Study:
    """Prepared as in the walkthrough. It opens overfitted, so that the problem shows before its cure."""
    frame = read_table(TITANIC).frame
    random = np.random.RandomState(42)
    frame = frame.assign(
        random_cat=random.randint(3, size=len(frame)).astype(str),
        random_num=random.randn(len(frame)),
        embarked=frame["embarked"].fillna(frame["embarked"].mode()[0]),
        age=frame["age"].fillna(frame["age"].mean()),
        fare=frame["fare"].fillna(frame["fare"].mean()),
    ).astype({"random_cat": "category"})
    columns = ["pclass", "sex", "embarked", "random_cat", "age", "sibsp", "parch", "fare", "random_num", "survived"]
    settings = Settings(
        target="survived",
        model="sklearn-forest",
        probe_columns=PROBES,
        seed=42,
        metric="accuracy",
        min_samples_leaf=1,
        associate_on="training",
    )
    return Study(table_from_frame(frame[columns], "Titanic"), settings)


@cache
def titanic_raw() -> Study:
    return Study(read_table(TITANIC, name="Titanic, raw"), Settings(target="survived", model="sklearn-forest", seed=42))


@cache
def breast_cancer() -> Study:
    data = load_breast_cancer(as_frame=True)
    frame = data.data.assign(diagnosis=data.target_names[data.target])
    return Study(table_from_frame(frame, "Breast cancer"), Settings(target="diagnosis"))


@cache
def diabetes() -> Study:
    frame = load_diabetes(as_frame=True, scaled=False).frame.rename(columns={"target": "progression"})
    return Study(table_from_frame(frame, "Diabetes"), Settings(target="progression"))


@cache
def customer_survey() -> Study:
    """As exported: the findings offer its weights and its code for "no answer"."""
    return Study(generated_survey(), Settings(target="recommend"))


SAMPLES = {
    "titanic": Sample("Titanic", "Start here: watch random noise look important, then cure it.", titanic),
    "titanic-raw": Sample("Titanic, raw", "", titanic_raw),
    "breast-cancer": Sample("Breast cancer", "Thirty measurements that stand in for each other.", breast_cancer),
    "diabetes": Sample("Diabetes", "A number to explain: how far the disease progressed.", diabetes),
    "survey": Sample("Survey", "Generated answers, with scales and weights: what to fix first?", customer_survey),
}
