"""A generated customer survey. No real person answered it, so its true drivers are known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from whatmatters.analysis.tables import Table, table_from_frame

RESPONDENTS = 800
STEM = "How much do you agree?"
AGREEMENT = ("Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree")
# Each item's wording, its usual rating from 1 to 5, and the points that one step adds to `recommend`.
ITEMS = {
    "problems": ("Problems are solved quickly", 2.4, 0.95),
    "reliable": ("The connection is reliable", 4.0, 0.7),
    "value": ("The price is fair", 3.1, 0.45),
    "staff": ("Staff are friendly", 4.1, 0.0),
    "bills": ("Bills are easy to read", 3.4, 0.0),
    "app": ("The app looks modern", 2.5, 0.0),
}
# Each way's share of customers. Only phoning changes `recommend`.
CONTACTS = {"Phone": 0.4, "Chat": 0.35, "Email": 0.3, "Shop": 0.25, "Website": 0.55}
PHONE_EFFECT = -1.0
# Each band's share of the respondents, and of all customers.
AGES = {"18-29": (0.12, 0.22), "30-44": (0.22, 0.3), "45-59": (0.3, 0.26), "60+": (0.36, 0.22)}
LABELS = {
    **{name: f"{STEM} - {wording}" for name, (wording, _, _) in ITEMS.items()},
    "contact": "How have you been in touch?",
    "years": "Years as a customer",
    "age": "Age",
    "recommend": "Likelihood to recommend",
}


def generated_survey(seed: int = 0) -> Table:
    random, n = np.random.default_rng(seed), RESPONDENTS
    mood, score = random.normal(size=n), random.normal(6.5, 1.1, n)
    answers: dict[str, object] = {}
    for name, (_, usual, effect) in ITEMS.items():
        steps = np.clip(np.rint(usual + 0.4 * mood + random.normal(0, 0.95, n)), 1, 5).astype(int)
        score += effect * (steps - usual)
        answers[name] = np.where(random.random(n) < 0.03, "Don't know", np.array(AGREEMENT)[steps - 1])

    ways = np.array(list(CONTACTS))
    ticked = random.random((n, len(ways))) < list(CONTACTS.values())
    ticked[~ticked.any(axis=1), -1] = True
    score += PHONE_EFFECT * (ticked[:, 0] - CONTACTS["Phone"])
    answers["contact"] = ["; ".join(ways[row]) for row in ticked]
    answers["years"] = np.where(random.random(n) < 0.06, 99, random.integers(0, 16, n))

    in_sample, in_population = np.array(list(AGES.values())).T
    band = random.choice(len(AGES), n, p=in_sample)
    answers["age"] = np.array(list(AGES))[band]
    answers["weight"] = (in_population * n / np.bincount(band))[band].round(3)
    answers["recommend"] = np.clip(np.rint(score), 0, 10).astype(int)
    return replace(table_from_frame(pd.DataFrame(answers), "Customer survey (generated)"), labels=LABELS)
