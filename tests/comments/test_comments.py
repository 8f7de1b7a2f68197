"""Free text as one driver: its phrases, those that go with the outcome, and what must stay out."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from claim_checks import kinds_borne_out
from page_driving import open_app, press, study_in  # noqa: F401

from whatmatters.analysis import InputError, analyze, read_table
from whatmatters.analysis.checks.comments import check_comments
from whatmatters.analysis.explore.levers.lever_levels import lever_columns
from whatmatters.analysis.explore.segments import segment_columns
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.saved import load_study
from whatmatters.analysis.study.dataset import dataset, features
from whatmatters.analysis.study.renaming import with_new_names
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.tables.surveys.comment_phrases import vocabulary_of
from whatmatters.analysis.verdicts.telling_phrases import telling

ENGLISH = "the parcel box shop order item colour week friend today website price size gift it was and"
THEMES = {"arrived late": -1.5, "not working": -2.0, "easy to use": 1.0, "blue": 0.0}
QUICK = {"trees": 8, "min_samples_leaf": 10}


def reviews(themes=THEMES, filler=ENGLISH, n=700):
    random = np.random.default_rng(0)
    said = random.random((n, len(themes))) < 0.2
    parts = [random.permutation([*random.choice(filler.split(), 8), *np.array([*themes])[row]]) for row in said]
    texts = [text[0].upper() + text[1:] + "." for text in map(" ".join, parts)]
    rating = 4 + said @ list(themes.values()) + random.normal(0, 0.6, n)
    return pd.DataFrame({"noise": random.normal(size=n), "comment": texts, "rating": rating})


def study_of(frame, **settings):
    return Study(table_from_frame(frame), Settings(target="rating", **settings))


def ways_in(frame):
    study = study_of(frame, comments=["comment"])
    shown, ways = telling(study, *features(study, ["comment"]))
    return {option: way for option, way in zip(shown.options, ways[:, -1].tolist(), strict=True) if way}


def test_the_report_names_the_planted_phrases_and_quotes_no_row(tmp_path):
    frame = reviews()
    report = analyze(frame, "rating", **QUICK)
    first = report.ranking()[0]
    assert (first["columns"], first["tier"]) == (["comment"], "high")
    assert [band["label"] for band in first["effect"]["bands"]] == ["easy to use", "arrived late", "not working"]
    for band in first["effect"]["bands"]:
        rows = frame["rating"][frame["comment"].str.contains(band["label"], case=False)]
        assert (band["rows"], band["observed"]) == (len(rows), pytest.approx(rows.mean()))
    assert "phrases" in kinds_borne_out(report.briefing)
    report.save(tmp_path)
    written = json.dumps(report.to_dict()).encode()
    for path in tmp_path.iterdir():
        archive = zipfile.is_zipfile(path) and zipfile.ZipFile(path)
        written += b"".join(map(archive.read, archive.namelist())) if archive else path.read_bytes()
    assert not [text for text in frame["comment"][:30] if text[:25].encode() in written]
    saved, _ = load_study((tmp_path / "study.json").read_bytes()).applied_to(report.study.table)
    assert saved.settings == report.study.settings


@pytest.mark.parametrize(
    ("themes", "filler"),
    [
        ({"helpful": 1, "not helpful": -1, "too small": -1, "red": 0}, ENGLISH),
        ({"nicht angekommen": -1, "gute Ware, die Ware": 1, "blau": 0}, "die das und ist war heute wieder mit gekauft"),
        ({"no funciona": -1, "fácil de usar": 1, "azul": 0}, "el la que y es pedido caja tienda precio hoy regalo"),
        ({"ei toimi": -1, "helppo käyttää": 1}, "paketti kauppa hinta tänään lahja väri koko viikko ja se oli taas"),
    ],
)
def test_negations_and_other_languages(themes, filler):
    wanted = {words.partition(",")[0].lower(): way for words, way in themes.items() if way}
    assert ways_in(reviews(themes, filler)) == wanted


def test_classes_and_rows_that_wrote_nothing():
    frame = reviews()
    silent = np.arange(len(frame)) % 4 == 0
    frame = frame.assign(
        comment=frame["comment"].mask(silent), rating=np.where(silent | (frame["rating"] > 3), "y", "n")
    )
    ways = ways_in(frame)
    assert (ways["(missing)"], ways["not working"], ways["arrived late"]) == (1, -1, -1) and "blue" not in ways


def test_luck_and_length_name_no_phrase_and_the_target_chooses_none():
    frame, random = reviews(), np.random.default_rng(1)
    shuffled = [frame.assign(rating=random.permutation(frame["rating"])) for _ in range(10)]
    by_length = frame.assign(rating=frame["comment"].str.len() / 5 + random.normal(size=len(frame)))
    assert sum(bool(ways_in(each)) for each in (*shuffled, by_length)) <= 1
    assert len({features(study_of(each, comments=["comment"]), ["comment"])[0].options for each in shuffled[:2]}) == 1


def test_no_phrase_holds_a_name_or_an_address():
    private = [
        ". Okonkwo was rude", "Thanks to Priyanka Zhao", "ask mr. quibble", "so, Xiomara!", "maria lopes helped",
        "write to jo.bloggs@mail.example", "see www.bloggs.example", "@bloggs", "ticket AB-1234", "at 12 baker street",
        ". Thandiwe's advice",
    ]  # fmt: skip
    words = {word for label in vocabulary_of(reviews(dict.fromkeys(private, 0))["comment"]).phrases for word in label}
    assert words - set(ENGLISH.split()) == {"rude", "thanks", "ask", "helped", "write", "see", "ticket", "advice"}


def test_only_comments_are_offered():
    frame = read_table(Path(__file__).parents[2] / "samples" / "titanic.csv").frame[:700]
    random = np.random.default_rng(0)
    streets = random.choice(["rue de la Paix", "high street, leeds", "Calle del Sol"], 700)
    private = {
        "address": [f"{number} {street}" for number, street in enumerate(streets)],
        "email": [f"user{number}@mail.example" for number in range(700)],
        "shouted": frame["name"].str.upper(),
        "whispered": frame["name"].str.lower(),
    }
    frame = frame.assign(**private, **reviews())
    assert [finding.columns for finding in check_comments(study_of(frame), QUIET)] == [("comment",)]
    for name in ("name", "home.dest", "age", *private):
        with pytest.raises(InputError, match="cannot be read as comments"):
            features(study_of(frame, comments=[name]))


def test_new_rows_get_the_same_phrases():
    [known] = features(study_of(reviews(), comments=["comment"]), ["comment"])
    new = known.on(pd.Series(["Blue, and NOT working!", None, "not. Working", "bluest"], name="comment"))
    assert [{*np.array(new.options)[row]} for row in new.ticks[new.values]] == [{"blue", "not working"}, *[set()] * 3]


def test_putting_comments_back_reads_them_but_not_in_an_old_study():
    now, old = (features(study_of(reviews(), include=["comment"], guesses=n), ["comment"])[0] for n in (3, 2))
    assert "arrived late" in now.options and not old.options


def test_the_setting_follows_its_column():
    settings = Settings(target="rating", comments=("comment",))
    assert settings.retargeted("comment").comments == settings.limited_to({"rating"}).comments == ()
    assert with_new_names(settings, {"comment": "text"}).comments == ("text",)
    for name, message in {"rating": "is the target", "coment": 'Did you mean "comment"'}.items():
        with pytest.raises(InputError, match=message):
            analyze(reviews(), "rating", comments=[name])


def test_an_old_study_leaves_them_out_and_they_make_no_segments():
    assert "comment" in dataset(study_of(reviews(), guesses=2)).excluded
    assert segment_columns(study_of(reviews())) == lever_columns(study_of(reviews())) == ["noise"]


def test_the_data_page_leaves_them_out_in_one_click(open_app):  # noqa: F811
    assert study_in(press(open_app(study_of(reviews(), **QUICK)), "Leave it out")).settings.exclude == ("comment",)


def test_the_data_page_offers_the_phrases_of_answers_that_repeat(open_app):  # noqa: F811
    app = press(open_app(study_of(reviews(), kinds={"comment": "category"}, **QUICK)), "Use its phrases")
    assert study_in(app).settings.comments == ("comment",)
    assert "Use its phrases" not in [button.label for button in app.button]
