"""Association, dependence and families."""

import numpy as np
import pandas as pd
import pytest
from planted import drivers_table, normal_columns, study_of
from scipy import stats

from whatmatters.analysis import InputError
from whatmatters.analysis.collinearity import family_edits
from whatmatters.analysis.collinearity.association import association
from whatmatters.analysis.collinearity.dependence import dependence
from whatmatters.analysis.collinearity.families import (
    clustered_order,
    families_in_use,
    family_notes,
    tree_columns,
    tree_notes,
)
from whatmatters.analysis.collinearity.halo import halo
from whatmatters.analysis.collinearity.relatives import relatives
from whatmatters.analysis.importance.by_family import family_importance
from whatmatters.analysis.report.charts.correlation_charts import association_heatmap
from whatmatters.analysis.report.sections.related import heatmap_of
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.prepared import main_split


@pytest.mark.parametrize(("seed", "rows"), list(enumerate(["all", "all", "training", "training"])))
def test_each_measure_equals_scipys(seed, rows):
    frame, random = normal_columns(["a", "y"], 300, seed)
    frame["b"] = (-frame["a"] + random.normal(size=300)).round(1).mask(random.random(300) < 0.2)
    frame["p"] = pd.qcut(frame["a"] + random.normal(size=300), 4, labels=list("zaxb")).astype(str)
    frame["q"] = np.where(random.random(300) < 0.5, frame["p"], random.choice(list("zak"), 300))
    study = study_of(frame, associate_on=rows)
    ours, train = association(study).matrix, frame if rows == "all" else frame.iloc[main_split(study).train]

    assert ours.at["a", "b"] == pytest.approx(stats.spearmanr(train["a"], train["b"], nan_policy="omit")[0], abs=1e-4)
    known = train.dropna()
    h = stats.kruskal(*(group for _, group in known.groupby("p")["b"]))[0]
    assert ours.at["p", "b"] == ours.at["b", "p"] == pytest.approx(np.sqrt(h / (len(known) - 1)))
    table = pd.crosstab(train["p"], train["q"])
    n, (r, k) = len(train), table.shape
    phi_squared = stats.chi2_contingency(table, correction=False)[0] / n - (r - 1) * (k - 1) / (n - 1)
    smaller = min(r - (r - 1) ** 2 / (n - 1), k - (k - 1) ** 2 / (n - 1)) - 1
    assert ours.at["p", "q"] == pytest.approx(np.sqrt(phi_squared / smaller))


def test_rare_levels_are_pooled_before_measuring():
    frame, _ = normal_columns(["a", "y"], 600)
    frame["ticket"] = pd.Categorical("t" + (frame["a"].rank() // 2).astype(str))
    assert association(study_of(frame)).matrix.at["a", "ticket"] < 0.1


def test_a_sparse_number_joins_no_category_by_chance():
    frame, random = normal_columns(["sparse", "y"], 300)
    frame = frame.assign(
        sparse=frame["sparse"].where(frame.index < 20), region=random.choice(list("abcdefghijkl"), 300)
    )
    assert families_in_use(study_of(frame)) == ()


def test_dependence_finds_a_sum_and_not_a_lopsided_flag():
    frame, random = normal_columns(["a", "b", "noise", "y"], 1200)
    frame = frame.assign(total=frame["a"] + frame["b"], flag=np.where(random.random(1200) < 0.05, "on", "off"))
    found = dependence(study_of(frame), QUIET, ("total", "flag", "noise"))
    assert found.skill["total"] > 0.85
    assert found.skill[["flag", "noise"]].max() < 0.05
    assert set(found.by.loc["total"].nlargest(2).index) == {"a", "b"}


def test_twins_form_a_family_that_outweighs_its_members():
    study = study_of(drivers_table(), max_features="sqrt")
    families = families_in_use(study)
    assert families == (("strong + twin", ("strong", "twin")),)
    whole, *alone = family_importance(study, QUIET, families)["importance"]
    assert whole > sum(alone)
    order = clustered_order(study, ["strong", "medium", "noise", "twin"])
    assert abs(order.index("strong") - order.index("twin")) == 1
    assert families_in_use(study.changed(family_threshold=0.99)) == ()


def test_a_chain_is_not_one_family_but_offers_a_merge():
    frame, _ = normal_columns(["a", "c", "y"], 800)
    study = study_of(frame.assign(b=1.1 * frame["a"] + frame["c"]))
    [note] = family_notes(study)
    assert (note.family.columns, note.neighbour) == (("a", "b"), "c")
    assert note.neighbour_strength >= 0.6
    assert families_in_use(family_edits.merged(study, "a", "c"))[0].columns == ("a", "b", "c")


@pytest.mark.parametrize("options", [{"prefix": "colour"}, {"prefix": "colour", "drop_first": True, "dtype": int}, {}])
def test_one_hot_columns_are_one_family(options):
    frame, random = normal_columns(["x", "y"], 400)
    block = pd.get_dummies(random.choice(["red", "green", "blue", "black", "white"], 400), **options)
    flags = pd.DataFrame({f"has_{name}": random.integers(2, size=400) for name in ("car", "dog")})
    [note] = family_notes(study_of(pd.concat([frame, flags, block], axis=1)))
    assert note.family.columns == tuple(block)
    assert "One-hot" in note.why


def test_a_shared_level_is_named():
    frame, random = normal_columns(["y"], 600)
    frame["Internet"] = random.choice(["DSL", "Fibre", "No"], 600)
    for extra in ("Backup", "Security", "Streaming"):
        frame[extra] = np.where(frame["Internet"] == "No", "No internet service", random.choice(["Yes", "No"], 600))
    [note] = family_notes(study_of(frame))
    assert note.family.name == "Internet family"
    assert '3 of them share the level "No internet service"' in note.why


def test_editing_families():
    study = family_edits.with_family(study_of(drivers_table()), "Mine", ["medium", "noise"])
    assert dict(families_in_use(study)) == {"Mine": ("medium", "noise"), "strong + twin": ("strong", "twin")}
    study = family_edits.with_family(study, "Renamed", ["medium", "noise", "twin"], replacing="Mine")
    assert dict(families_in_use(study)) == {"Renamed": ("medium", "noise", "twin")}
    assert dict(families_in_use(study.changed(exclude=["noise"]))) == {"Renamed": ("medium", "twin")}
    assert families_in_use(family_edits.merged(study, "twin", "colour"))[0].name == "Renamed"
    assert [family.name for family in family_edits.open_suggestions(study)] == ["strong + twin"]
    assert families_in_use(family_edits.without_family(study, "Renamed")) == ()
    with pytest.raises(InputError, match="at least two"):
        family_edits.with_family(study, "One", ["colour"])


def related_block():
    """`hub` is the closest to its relatives, and `cause_of_y` the closest to the target."""
    frame, random = normal_columns(["hub", "other", "y"], 800)
    for name in ("bystander_one", "bystander_two", "cause_of_y"):
        frame[name] = frame["hub"] + 0.5 * random.normal(size=800)
    return frame.assign(y=frame["cause_of_y"] + 0.2 * frame["y"])


def test_a_long_family_is_named_after_the_member_closest_to_the_target():
    assert [family.name for family in families_in_use(study_of(related_block()))] == ["cause_of_y family"]


def test_a_default_name_follows_the_members():
    study = family_edits.with_family(study_of(drivers_table()), "", ["medium", "noise", "twin"])
    assert [family.name for family in families_in_use(study)] == ["medium + noise + twin"]
    edited = family_edits.with_family(
        study, "medium + noise + twin", ["noise", "twin"], replacing="medium + noise + twin"
    )
    assert dict(families_in_use(edited)) == {"noise + twin": ("noise", "twin")}
    robbed = family_edits.with_family(study, "Mine", ["strong", "twin"])
    assert [family.name for family in families_in_use(robbed)] == ["Mine", "medium + noise"]
    assert study.settings.limited_to({"medium", "twin", "y"}).families == (("medium + twin", ("medium", "twin")),)

    without = study.changed(exclude=["noise"])
    assert dict(families_in_use(without)) == {"medium + twin": ("medium", "twin")}
    assert families_in_use(family_edits.without_family(without, "medium + twin")) == ()


def test_the_dendrogram_takes_families_whole():
    frame = related_block()
    study = study_of(frame.assign(copy=frame["other"] * 2))
    assert tree_columns(study, 5) == ["other", "copy"]
    assert len(tree_columns(study, 6)) == 6


@pytest.mark.parametrize("settings", [{}, {"max_rows": 100}])
def test_families_and_relatives_are_the_same_for_every_seed(settings):
    frame, random = normal_columns(["a", "b", "y"], 200)
    frame["b"] = frame["a"] + 1.25 * frame["b"]
    frame = frame.assign(**{f"measurement_{at}": frame["y"] + 0.5 * random.normal(size=200) for at in range(3)})
    studies = [study_of(frame, seed=seed, **settings) for seed in range(10)]
    drivers = tuple((name,) for name in frame.drop(columns="y"))
    assert len({families_in_use(study) for study in studies}) == 1
    assert len({relatives(study, QUIET, drivers).relations["a",].explained for study in studies}) == 1
    assert len({families_in_use(study.changed(guesses=2)) for study in studies}) > 1


def moving_together(cuts):
    frame, random = normal_columns(["y"], 1500)
    felt = 0.9 * random.normal(size=(1500, 1)) + 0.44 * random.normal(size=(1500, 6))
    return frame.join(pd.DataFrame(np.digitize(felt, cuts) if cuts else felt).add_prefix("item_"))


@pytest.mark.parametrize("cuts", [[0, 0.7, 1.2, 2], None])
def test_counts_and_measurements_that_move_together_are_a_family(cuts):
    study = study_of(moving_together(cuts))
    assert [len(family.columns) for family in families_in_use(study)] == [6]
    assert tree_notes(study, tree_columns(study, 20)) == []
    assert len(halo(study.changed(guesses=2))) == 6


@pytest.mark.parametrize("cuts", [[-1.5, -0.5, 0.5, 1.5], [0, 0.7, 1.2, 2]])
def test_the_tree_says_why_ratings_stay_apart(cuts):
    frame = moving_together(cuts) + 1
    frame.loc[:30, "item_0"] = 99
    study = study_of(frame)
    [note] = tree_notes(study, tree_columns(study, 20))
    typical = np.median(frame.drop(columns="y").corr("spearman").to_numpy()[np.triu_indices(6, 1)])
    assert families_in_use(study) == ()
    assert f"typically at {typical:.2f} in the heatmap" in note


def test_what_could_not_be_measured_is_not_shown_as_zero():
    frame, _ = normal_columns(["a", "b", "early", "late", "y"], 600)
    # One ticket is common enough to be a level of its own.
    frame["ticket"] = pd.Categorical("t" + (frame["a"].rank().clip(lower=12) // 2).astype(str))
    study = study_of(frame.assign(early=frame["early"][:300], late=frame["late"][300:]))
    related, names = association(study), ["a", "b", "early", "late", "ticket"]
    gaps = {(a, b) for a in names for b in names if a < b and np.isnan(related.shown.at[a, b])}
    assert gaps == {("early", "late"), *((name, "ticket") for name in names[:4])}
    assert len(related.pairs(100)) == 10 - len(gaps)
    assert related.strongest_outside(["ticket"]) == (None, 0)
    assert "could not be measured" in heatmap_of(related, names).key
    [trace] = association_heatmap(related, names, "", 64).spec["data"]
    assert (trace["z"][0][4], trace["text"][0][4]) == (None, "?")
    assert tree_notes(study, names) == ["Pairs that could not be measured join last, as if at 0."]
    for columns, why in {
        ("a", "ticket"): "Their association could not be measured.",
        ("a", "b", "ticket"): "Hardly associated. 2 of the 3 pairs could not be measured.",
    }.items():
        assert family_notes(study.changed(families={"Mine": columns}))[0].why == why
