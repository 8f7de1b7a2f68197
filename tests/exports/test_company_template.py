"""The deck in a company's own template."""

from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest
from export_briefings import survey
from planted import drivers_table
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Pt

from whatmatters.analysis import InputError
from whatmatters.analysis.report.render.files import check_template, export
from whatmatters.cli import main

SECRET = "Merger plans"


def rezipped(data, old, new):
    file = BytesIO()
    with ZipFile(BytesIO(data)) as source, ZipFile(file, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return file.getvalue()


def company_file(kind=b"presentation", titled=True):
    """4:3, in green and Georgia, with a slide and notes of its own."""
    deck, file = Presentation(), BytesIO()
    theme = deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme.blob = theme.blob.replace(b"4F81BD", b"007A33").replace(b"Calibri", b"Georgia")
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = deck.core_properties.subject = SECRET
    for layout in () if titled else deck.slide_layouts:
        for placeholder in list(layout.placeholders):
            layout.shapes.element.remove(placeholder.element)
    deck.save(file)
    return rezipped(file.getvalue(), b"presentationml.presentation.main", b"presentationml." + kind + b".main")


@pytest.mark.parametrize("kind", [b"presentation", b"template"])
def test_the_deck_takes_the_master_and_none_of_the_slides(kind):
    data = export("deck", replace(survey(), template=company_file(kind)))
    deck, plain = Presentation(BytesIO(data)), Presentation(BytesIO(export("deck", survey())))
    assert [s.shapes.title.text for s in deck.slides] == [s.shapes.title.text for s in plain.slides]
    assert (deck.slide_width, deck.slide_height) == (Pt(720), Pt(540))
    with ZipFile(BytesIO(data)) as parts:
        assert len(parts.namelist()) == len(set(parts.namelist()))
        assert not [name for name in parts.namelist() if SECRET.encode() in parts.read(name) or "thumbnail" in name]
        assert b"007A33" in parts.read("ppt/theme/theme1.xml") and b"Georgia" in parts.read("ppt/theme/theme1.xml")
    for slide in deck.slides:
        assert not slide.element.xpath(".//a:latin | .//a:srgbClr")
        title = slide.shapes.title
        for shape in (shape for shape in slide.shapes if not shape.is_placeholder):
            assert 0 <= shape.left <= shape.left + shape.width <= deck.slide_width
            assert title.top + title.height <= shape.top <= shape.top + shape.height <= deck.slide_height


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"a,b\n1,2\n", "not a PowerPoint file"),
        (lambda: export("excel", survey()), "not a PowerPoint file"),
        (lambda: company_file()[:9000], "not a PowerPoint file"),
        (lambda: rezipped(company_file(), b"<p:cSld", b"<p:cSld <"), "not a PowerPoint file"),
        (lambda: company_file(titled=False), "no layout with a title"),
    ],
)
def test_a_file_that_is_no_template_gets_a_message(make, message):
    with pytest.raises(InputError, match=message):
        check_template(make())


def test_the_command_takes_a_template(tmp_path, capsys):
    drivers_table(150).to_csv(data := tmp_path / "data.csv", index=False)
    (template := tmp_path / "firm.potx").write_bytes(company_file(b"template"))
    command = ["report", str(data), "--target", "y", "--trees", "5", "--out", str(tmp_path), "--appendix", "--template"]
    assert main([*command, str(data)]) == main([*command, str(tmp_path / "absent.pptx")]) == 2
    assert capsys.readouterr().err.count("template") == 2
    assert main([*command, str(template)]) == 0
    deck = Presentation(tmp_path / "report.pptx")
    assert deck.slide_width == Pt(720) and deck.slides[-1].shapes.title.text.startswith("Appendix")
