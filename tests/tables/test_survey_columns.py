"""Ordered scales, multi-select answers and tick boxes."""

import io
from itertools import permutations

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from whatmatters.analysis.tables import (
    convert,
    describe,
    options_of,
    read_table,
    refreshed,
    scale_of,
    sorted_levels,
    table_from_frame,
)

SCALES = [
    "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree|Strongly agree",
    "Disagree strongly|Disagree a little|Neutral|Agree a little|Agree strongly",
    "Disagree|Agree",
    "VERY DISSATISFIED|DISSATISFIED|SATISFIED|VERY SATISFIED",
    "Extremely unlikely|Somewhat unlikely|Neither likely nor unlikely|Somewhat likely|Extremely likely",
    "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
    "Not confident at all|Not very confident|Fairly confident|Very confident",
    "Not important|Slightly important|Important|Very important",
    "Very unclean|Somewhat unclean|Neither clean nor unclean|Somewhat clean|Very clean",
    "Very unfavorably|Somewhat unfavorably|Neither favorably nor unfavorably (neutral)|Very favorably",
    "Very difficult|Difficult|Neutral|Easy|Very easy",
    "Very difficult to use|Difficult to use|Easy to use|Very easy to use",
    "Strongly oppose|Tend to oppose|Tend to support|Strongly support",
    "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
    "Much too small|Too small|About right|Too large|Much too large",
    "Not at all|Not much|Some|A lot",
    "Not at all|Slightly|Moderately|Very|Extremely",
    "Poor|Fair|Good|Very good|Excellent",
    "very_low|low|medium|high|very_high",
    "Never|Seldom|About half the time|Most of the time|Always",
    "Never|Less than once a month|Once a month|A few times per month|Weekly|Daily",
    "Never|Once a month or less|A few times per month|A few times per week|Every day",
    "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
    "Less than once a year|Every few months|1-2 times a month|Once a week|2-3 days a week|Almost daily|5+ times a day",
    "Rarely (less than monthly)|Sometimes (monthly)|Often (weekly)",
    "Not at all|Not very|Somewhat|Very",
    "Dislike a great deal|Dislike a little|Neutral / no view|Like a little|Like a great deal",
    "Sehr unzufrieden|Eher unzufrieden|Teils/teils|Eher zufrieden|Sehr zufrieden",
    "Pas du tout d'accord|Plutôt pas d'accord|Plutôt d'accord|Tout à fait d'accord",
    "Muy en desacuerdo|En desacuerdo|De acuerdo|Muy de acuerdo",
    "Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll und ganz zu",
    "Trifft gar nicht zu|Trifft kaum zu|Weder noch|Trifft überwiegend zu|Trifft völlig zu",
    "Lehne stark ab|Lehne ab|Stimme weder zu noch nicht zu|Stimme zu|Stimme stark zu",
    "Nie|Selten|Manchmal|Oft|Sehr oft|Immer",
    "Mangelhaft|Ausreichend|Befriedigend|Gut|Sehr gut",
    "Nunca|Casi nunca|A veces|Casi siempre|Siempre",
    "Muy mala|Mala|Regular|Buena|Muy buena|Excelente",
    "Muy difícil|Difícil|Ni fácil ni difícil|Fácil|Muy fácil",
    "Jamais|Rarement|Parfois|Souvent|Toujours",
    "Très mauvais|Mauvais|Moyen|Bon|Très bon",
    "Tout à fait en désaccord|Plutôt en désaccord|Ni d'accord ni en désaccord|Plutôt d'accord|Tout à fait d'accord",
    "Discordo totalmente|Discordo|Não concordo nem discordo|Concordo|Concordo totalmente",
    "Muito insatisfeito|Insatisfeito|Neutro|Satisfeito|Muito satisfeito",
    "Péssimo|Ruim|Regular|Bom|Ótimo",
    "Nada útil|Pouco útil|Útil|Muito útil",
    "Very dirty|Somewhat dirty|Neither dirty nor clean|Somewhat clean|Very clean",
    "Very rude|Somewhat rude|Neutral|Somewhat friendly|Very friendly",
    "Very bland|Somewhat bland|Neither tasty nor bland|Somewhat tasty|Very tasty",
    "5 - Very dissatisfied|4|3|2|1 - Very satisfied",
    "3 = Hate it|2|1 = Love it",
    "Muy desfavorable|Desfavorable|Neutral|Favorable|Muy favorable",
    "Très mécontent|Plutôt mécontent|Plutôt satisfait|Très satisfait",
    "Nenhuma|Pouca|Alguma|Muita",
    "<1Mo|1-3Mo|3-12Mo|1-2Yr|>2Yr",
    "4-6 days|2-3 wks|7-9 mths",
    "1 person|2-3 people|4 or more people",
    "Under 18 years|18-24 years old|25 years and older",
    "0-39g/day|40-79|80+",
    "3-4 times a month|1-2 times a week",
    "1 child|2-3 children|4 or more children",
    "Young (18-29)|Middle (30-59)|Old (60+)",
    "6-9am|9-11am",
    "0-6 Detractor|7-8 Passive|9-10 Promoter",
    "Less than 1 hour a day|1-2 hours a day|3 or more hours per day",
    "10k-100k|100k-1m|1m+",
    "1 - No pain|2|3|4|5 - Worst pain",
    "Not relevant|Somewhat relevant|Very relevant",
    "Nie|Monatlich|Wöchentlich|Täglich",
    "No|Maybe|Yes",
    "S|M|L|XL",
    "1 - Very poor|2|3|4|5 - Excellent",
    "0 (not at all likely)|1|2|3|4|5|6|7|8|9|10 (extremely likely)",
    "1 = Hate it|2|3|4|5|6|7 = Love it",
    "Very poor (1)|Poor (2)|So and so (3)|Good (4)|Very good (5)",
    "1 star|2 stars|3 stars|4 stars|5 stars",
    "Under 18|18–24|25-34|35 to 64|65 or older",
    "<=20|21-40|> 40",
    "Less than $10,000|$10,000 to $24,999|$25,000 to $99,999|$100,000 and up",
    "Up to £15k|£15-30k|£30k-£1m|£1m+",
    "unter 1.000 €|1.000 bis 2.500 €|über 2.500 €",
    "Less than 6 months|6 months to 1 year|1-2 years|More than 2 years",
    "< 1 year|1 year|2 years|9 years|10+ years",
    "None|1-5|6-10|11 or more",
    "0|1|2|3+",
    "0%|1-25%|26-50%|51-100%",
    "(-5, 0]|(0, 2.5]|(2.5, 10]",
    "Mon|Tue|Wed|Thu|Fri",
    "January|February|April|December",
]
NO_SCALES = [
    "Yes|No",
    "North|South|East",
    "Male|Female|Other",
    "M|F",
    "S|C|Q",
    "Employed|Unemployed",
    "Active|Inactive|Not active",
    "1 - Sales|2 - Finance|3 - Legal",
    "Store 1|Store 2|Store 3",
    "007|010|020",
    "2-1|0-3|1-1",
    "10-30|20-40|25-35",
    "A1|B2|C3",
    "1A|2B|3C",
    "1|2|3|Staff",
    "1|2|3|about 4",
    "High St|Low St",
    "Day|Week|Shift",
    "Low|Level|Bank",
    "Good|Stolen|Poor",
    "May|June|Alice",
    "Month-to-month|One year|Two year",
    "6-9am|9-11am|1-3pm|3-6pm",
    "100-250g|250-500g|1-2kg|2-5kg",
    "Under 500 ml|1-2 litres",
    "100-400m|1-5km",
    "100-400m|1-5k",
    "6-11 mois|1-2 ans|3-5 ans",
    "10-30 s|1-2 min|3-5 min",
    "6-11m|1-2y|3-5y",
    "100-500 sq ft|1-2 acres|3-5 acres",
    "10-50 lakh|1-2 crore|3-5 crore",
    "4-6 cups|1-2 gallons",
    "Tea|Coffee|Neither tea nor coffee",
    "Far East|Far West|East|West",
    "Fully paid|Partially paid|Fully refunded|Partially refunded",
    "50-99c|$1-2|$3-5",
    "Very large dog|Somewhat large dog|Very small cat",
    "Regular|Premium|Diesel",
]


def category(levels):
    return pd.Series(np.random.default_rng(0).permutation(levels), dtype="category")


@pytest.mark.parametrize("scale", SCALES)
def test_a_scale_is_put_in_order_with_or_without_answers_off_it(scale):
    steps = scale.split("|")
    assert scale_of(category(steps)) == tuple(steps)
    assert scale_of(category([*steps, "Don’t know", "Prefer not to say", "Never heard of it (N/A)"])) == tuple(steps)


@pytest.mark.parametrize("levels", NO_SCALES)
def test_other_levels_are_no_scale(levels):
    assert scale_of(category(levels.split("|"))) is None


def test_scales_in_a_file_keep_every_answer():
    years = ["Less than 1 year", *map(str, range(1, 51)), "More than 50 years"]
    likely = ["0 - Not at all", *map(str, range(1, 11))]
    frame = pd.DataFrame({"years": years * 2, "likely": likely[:1] + likely[1:] * 10 + ["7", "8", "Not sure"]})
    table = read_table(frame.to_csv(index=False).encode())
    pd.testing.assert_frame_equal(table.frame.astype("str"), frame)
    assert [(column["ordered"], column["levels"]) for column in describe(table)["columns"]] == [
        (True, years),
        (True, likely),
    ]
    assert '1 value in "likely" off the scale' in " ".join(table.notes)
    assert sorted_levels(table.frame["likely"]).cat.categories.tolist() == sorted([*likely, "Not sure"])
    assert scale_of(convert(convert(table.frame["years"], "text"), "category")) == tuple(years)


def test_a_declared_order_is_kept_and_is_part_of_the_fingerprint():
    metals = ["tin", "gold", "iron", "Don't know", "tin"]
    frame = pd.DataFrame({"x": pd.Categorical(metals, ["tin", "lead", "iron", "gold", "Don't know"], ordered=True)})
    for table in (table_from_frame(frame), read_table(frame.to_parquet())):
        assert (scale_of(table.frame["x"]), table.frame["x"].tolist()) == (("tin", "lead", "iron", "gold"), metals)
        assert table.fingerprint != table_from_frame(pd.DataFrame({"x": metals})).fingerprint


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("separator", [";", "; ", ", ", ",", "|"])
def test_options_are_those_that_were_chosen(seed, separator):
    random = np.random.default_rng(seed)
    names = np.array(["Radio", "Friends, family or colleagues", "Social media (X, Y)", "TV", "A search", "Print"])
    names = names[[0, 3]] if seed == 0 else names
    chosen = pd.DataFrame(random.random((200, len(names))) < random.uniform(0.15, 0.6, len(names)), columns=names)
    column = pd.Series([separator.join(names[row]) or None for row in chosen.to_numpy()], dtype="str")
    options = options_of(column)
    pd.testing.assert_frame_equal(options, chosen, check_like=True)
    assert options.sum().is_monotonic_decreasing


def test_write_ins_share_a_column():
    answers = ["Bus;Tram", "Tram;Ferry", "Bus;Ferry", "Tram", "Ferry", "Bus;Tram;Ferry"] * 5
    options = options_of(pd.Series([*answers, "Bus;a mule", "skis", "Tram;my feet"]))
    assert (list(options)[-1], options.iloc[:, -1].sum(), options.shape[1]) == ("(other)", 3, 4)


@pytest.mark.parametrize(
    "values",
    [
        [f"{last}, {first}" for last in ("Lee", "Kim", "Roy", "James") for first in ("Al", "Bo", "James", "Di")],
        [f"{number} High St, {town}, UK" for number in range(30) for town in ("Leeds", "York")],
        ["Soho, London, UK", "London, UK", "UK", "Leeds, UK", "Lyon, France", "France", "Leeds"],
        [f"Good, but the wait was {minutes} minutes, sadly" for minutes in range(40)],
        ["Yes, always", "Yes, sometimes", "No, never", "No", "Yes"],
        ["$1,000 - $2,000", "$2,000 - $3,000", "$3,000+"],
        ["Bus", "Tram"],
        [1.5, 2.5],
    ],
    ids=lambda values: str(values[0]),
)
def test_other_columns_have_no_options(values):
    assert options_of(pd.Series(values)) is None


@pytest.mark.parametrize(
    ("names", "ticks", "question", "survives"),
    [
        (["Used? - Bus", "Used? - Tram", "Used? - Taxi"], ["Bus", "Tram", "Taxi"], "Used?", True),
        (["Pets [Cat]", "Pets [Dog]", "Pets [Fish]"], "xxx", "Pets", True),
        (["Q7_1", "Q7_2", "Q7_3"], ["Low price", "Fast", "Other"], "Q7", True),
        (["Q5_1", "Q5_2", "Q5_3"], "111", "Q5", True),
        (["q12r1", "q12r2", "q12r3"], "123", "q12", True),
        (["saw_tv", "saw_web", "saw_print"], "✓✓✓", "saw", False),
        (["Cat", "Dog", "Fish"], ["Cat", "Dog", "Fish"], "Cat, Dog, Fish", False),
    ],
)
def test_a_blank_tick_box_is_no(names, ticks, question, survives):
    ticked = np.random.default_rng(0).random((30, 3)) < 0.4
    frame = pd.DataFrame(np.where(ticked, list(ticks), ""), columns=names).assign(note=["late", ""] * 15, y=range(30))
    table = read_table(frame.to_csv(index=False).encode())
    assert table.tick_blocks == refreshed(table).tick_blocks == {question: tuple(names)}
    np.testing.assert_array_equal(table.frame[names].astype("str"), np.where(ticked, "Yes", "No"))
    assert table.frame["note"].isna().sum() == 15
    assert table_from_frame(table.frame).tick_blocks == (table.tick_blocks if survives else {})


def test_ratings_and_flags_are_no_tick_blocks():
    random = np.random.default_rng(0)
    ratings = {f"Q1_{item}": random.choice([1, 2, 3, np.nan], 30) for item in range(3)}
    flags = {name: random.integers(0, 2, 30) for name in ("has_car", "has_pet", "flag_1", "flag_2")}
    table = table_from_frame(pd.DataFrame(ratings | flags))
    assert table.tick_blocks == {}
    pd.testing.assert_frame_equal(table.frame, pd.DataFrame(ratings | flags))


def from_csv(**columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode())


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|*Disagree|Neutral|Agree|Strongly agree",
        "*Very Dissatisfied|Dissatisfied|Satisfied|Very Satisfied",
        "VERY UNLIKELY|UNLIKELY|NEUTRAL|LIKELY|*VERY LIKELY",
        "1 - Very poor|*2|3|4|5 - Excellent",
        "5 - Very poor|4|3|*2|1 - Excellent",
        "Low|Moderate|High|Very high",
        "Not at all satisfied|Not very satisfied|Fairly satisfied|Very satisfied",
        "0|1|2|5+",
        "Poor|Fair|*Good|Very good|Excellent",
        "Very poor|*Poor|Fair|Good|Very good",
        "Muy malo|*Malo|Regular|Bueno|Muy bueno",
        "Discordo totalmente|*Discordo|Neutro|Concordo|Concordo totalmente",
        "*Muy en desacuerdo|En desacuerdo|De acuerdo|Muy de acuerdo",
        "Stimme gar nicht zu|*Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll zu",
        "Très insatisfait|Insatisfait|Neutre|Satisfait|*Très satisfait",
        "Poor|Fair|Good|Excellent",
        "Unpaid|Partially paid|Paid",
        "Unimportant|Slightly important|Important|Very important",
        "2 cylinders|4 cylinders|6 cylinders|8 cylinders",
        "1 - Very poor|2 - Poor|3 - Good|9 - Very good",
    ],
)
def test_a_step_that_nobody_chose_keeps_its_place_where_the_others_prove_it(scale):
    chosen = [step for step in scale.split("|") if step[0] != "*"] * 3
    table = from_csv(q=chosen, y=range(len(chosen)))
    for read in (table, refreshed(table)):
        assert (scale_of(read.frame["q"]), read.frame["q"].tolist()) == (
            tuple(scale.replace("*", "").split("|")),
            chosen,
        )
    assert ("nobody chose" in " ".join(table.notes)) == ("*" in scale)


def test_the_items_of_one_question_share_their_steps():
    whole, part = ["Poor", "Fair", "Good", "Excellent"], ["Poor", "Good", "Excellent", "Good"]
    frame = from_csv(**{"Rate - Food": whole, "Rate - Wine": part, "Weather": part}).frame
    assert [len(scale_of(frame[name])) for name in frame] == [4, 4, 3]


@pytest.mark.parametrize("kind", ["sav", "dta"])
@pytest.mark.parametrize(
    ("coded", "order"),
    [
        ("Very satisfied|Fairly satisfied|*Not very satisfied|Not at all satisfied|Refused", [3, 2, 1, 0]),
        ("*Excellent|Good|Fair|Poor", [3, 2, 1, 0]),
        ("Poor|Fair|Good|*Excellent|*Inapplicable", [0, 1, 2, 3]),
        ("Very much|So so|Not at all", [2, 1, 0]),
        ("Trifft zu|Trifft eher zu|Trifft eher nicht zu|Trifft nicht zu", [3, 2, 1, 0]),
        ("Not at all difficult|Slightly difficult|Very difficult", [0, 1, 2]),
        ("65+|30-64|Under 30", [2, 1, 0]),
        ("Daily|Weekly|Monthly|Never", [3, 2, 1, 0]),
        ("Agree|Disagree|Neutral|Strongly agree|Strongly disagree", [4, 1, 2, 0, 3]),
        ("Very poor|Poor|Good|Very good|Never used it", [0, 1, 2, 3]),
        ("Very good|Good|Poor|Very poor|No contact with them", [3, 2, 1, 0]),
        ("Every day|Most days|Sometimes|Rarely|Never", [4, 3, 2, 1, 0]),
        ("Far above average|Above average|Average|Below average|Far below average", [4, 3, 2, 1, 0]),
        ("Sunday|Monday|Friday|Saturday", [0, 1, 2, 3]),
    ],
)
def test_the_labels_of_codes_decide_the_direction(tmp_path, kind, coded, order):
    labels = coded.replace("*", "").split("|")
    codes = [code for code, label in enumerate(coded.split("|"), 1) if label[0] != "*"]
    values = {"q": dict(enumerate(labels, 1))}
    getattr(pyreadstat, f"write_{kind}")(pd.DataFrame({"q": codes}), str(tmp_path / "f"), variable_value_labels=values)
    frame, notes = read_table(tmp_path / "f")
    assert scale_of(frame["q"]) == tuple(labels[at] for at in order)
    assert frame["q"].tolist() == [labels[code - 1] for code in codes]
    assert ("by the labels" in " ".join(notes)) == (order != sorted(order))


@pytest.mark.parametrize(
    ("labels", "codes"),
    [
        ({1: "Sehr gut", 2: "Gut", 3: "Schlecht", 4: "Sehr schlecht", 5: "Nie genutzt", 99: "Abbruch"}, [4, 3, 2, 1]),
        ({-1: "Filtered", 1: "Always", 2: "Often", 3: "Rarely", 4: "Never", 97: "Interview ended"}, [4, 3, 2, 1]),
        ({1: "Poor", 2: "Fair", 3: "Good", 4: "Excellent", 8: "Too early to tell"}, [1, 2, 3, 4]),
        ({1: "Poor", 2: "Fair", 3: "Good", 4: "Very good", 5: "Amazing"}, [1, 2, 3, 4, 5]),
    ],
)
def test_codes_beyond_a_whole_scale_are_off_it_whatever_their_words(tmp_path, labels, codes):
    pyreadstat.write_sav(pd.DataFrame({"q": list(labels)}), str(tmp_path / "f"), variable_value_labels={"q": labels})
    column = read_table(tmp_path / "f").frame["q"]
    assert (scale_of(column), column.tolist()) == (tuple(map(labels.get, codes)), list(labels.values()))


@pytest.mark.parametrize("coded", ["High school|College|Doctor", "Early|On time|Late", "Primary|University|No school"])
def test_a_stray_word_does_not_turn_ordinal_codes_round(tmp_path, coded):
    labels = {"variable_value_labels": {"q": dict(enumerate(coded.split("|")))}, "variable_measure": {"q": "ordinal"}}
    pyreadstat.write_sav(pd.DataFrame({"q": [0, 1, 2]}), str(tmp_path / "f"), **labels)
    assert scale_of(read_table(tmp_path / "f").frame["q"]) == tuple(coded.split("|"))


@pytest.mark.parametrize(
    "results",
    [
        ("Absent", "Normal"),
        ("Negativ", "Positivo"),
        ("Negative",) * 2,
        ("Positive", "Negative"),
        ("Pending",) * 2,
        ("N", "N"),
    ],
)
def test_a_result_beside_blanks_is_no_tick(results):
    table = from_csv(test_a=[results[0], "", results[0]], test_b=["", results[1], results[1]], y=range(3))
    assert (table.tick_blocks, table.frame["test_a"][0], table.frame["test_b"][1]) == ({}, *results)


def chosen_options(rows=120):
    names = ["bus", "bus pass", "tram", "ferry", "taxi"]
    return pd.DataFrame(np.random.default_rng(0).random((rows, 5)) < 0.3, columns=names)


def test_repeated_columns_are_one_multi_select():
    chosen = chosen_options()
    slots = pd.DataFrame([dict(enumerate(chosen.columns[row])) for row in chosen.to_numpy()])
    text = slots.set_axis(["Tag"] * slots.shape[1], axis=1).assign(y=range(120)).to_csv(index=False)
    for table in (read_table(text.encode()), table_from_frame(pd.read_csv(io.StringIO(text)))):
        assert list(table.frame) == ["Tag", "y"]
        pd.testing.assert_frame_equal(options_of(table.frame["Tag"]), chosen, check_like=True)


def test_repeated_questions_stay_apart():
    answers = pd.DataFrame(np.random.default_rng(0).choice(["red", "blue", "green"], (60, 2)), columns=["Pick"] * 2)
    assert list(table_from_frame(answers).frame) == ["Pick", "Pick (2)"]
    matches = pd.DataFrame(list(permutations(["Leeds", "York", "Hull", "Bath"], 2)) * 5, columns=["Team"] * 2)
    assert list(table_from_frame(matches).frame) == ["Team", "Team (2)"]


@pytest.mark.parametrize(("joint", "separator", "tick", "blank"), [("/", " ", 1, 0), (" - ", "; ", "x", "")])
def test_a_summary_and_its_ticks_are_one_question(joint, separator, tick, blank):
    chosen = chosen_options()
    summary = [separator.join(chosen.columns[row]) for row in chosen.to_numpy()]
    ticks = {f"Used{joint}{option}": np.where(chosen[option], tick, blank) for option in chosen}
    table = from_csv(Used=summary, **ticks, y=range(120))
    assert (list(table.frame), table.tick_blocks) == ([*ticks, "y"], {"Used": tuple(ticks)})
    assert "Used" in from_csv(Used=summary[::-1], **ticks, y=range(120)).frame


def test_a_category_stays_beside_its_own_flags():
    colours = pd.Series(["red", "blue", "green"] * 5)
    assert "colour" in from_csv(colour=colours, **pd.get_dummies(colours, prefix="colour")).frame
