"""What is said differently of a user's fitted model: a report on what it relies on, and not on what drives the rows."""

from ...importance.assessment import AGREE, Assessment
from ...text import percent
from ...verdicts.resampling import RESAMPLES

BASIS = (
    "This is about {} as it is, on rows taken to be new to it. Its drivers are not confirmed against the rows. "
    "Intervals come from resampling {}, so they leave out how another training could differ."
)
NOT_CAUSE = "Importance is not cause: it shows what this model relies on, not what would happen if you changed it."
NO_EVIDENCE = (
    '"No evidence" is not "unused": the model reads the column, but does not clearly gain by it on these rows.'
)
NO_TIER = "The model reads it, but does not clearly get worse when it is shuffled."
EFFECTS = " Other things equal: the model's average prediction, with every row put in the band."
ONLY_PERMUTATION = (
    "A fitted model is measured by permutation alone: impurity is about its training, and drop-column needs refits."
)
OF_THE_ROWS = "This answer comes from the rows and all their columns, and not from the fitted model."
RESAMPLING = f"{RESAMPLES} resamples of the rows"


def model_page_lead(assessed: Assessment) -> str:
    if assessed.test_skill <= 0:
        return "The model does no better than a constant guess on these rows, so these importances mean little."
    if not assessed.has_training_rows:
        return (
            f"The model explains {percent(assessed.test_skill)} of the variation in these rows. "
            "Add its training rows under More settings, to see what it only memorised."
        )
    if (assessed.agreement or 0) >= AGREE:
        return "The two sides look alike: what the model uses on its training rows also works on these."
    return (
        "The model leans on patterns in its training rows that do not carry over. The Report uses only the test rows."
    )
