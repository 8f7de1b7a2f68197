"""A reading that the values only suggest is one click away on the Data page."""

from page_driving import open_app as open_app
from page_driving import press, study_in, upload
from planted import drivers_table


def test_a_doubtful_total_stays_until_one_click_leaves_it_out(open_app):
    text = drivers_table(60)[["colour", "strong", "medium"]].to_csv(index=False) + "Average,1.5,-1.5\n"
    app = upload(open_app(None), "table.csv", text)
    assert len(study_in(app).table.frame) == 61
    next(button for button in app.button if "as a total" in button.label).click().run()
    assert len(study_in(app).table.frame) == 60
    assert len(study_in(press(app, "Read the file again")).table.frame) == 60
