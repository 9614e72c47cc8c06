"""Slides are read as their audience sees them."""

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from rag_index import formats
from tests.formats.files import copies, resaved, saved, texts

FORM = "https://forms.corp.example/gym"


def deck_of(title):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = title
    return deck, slide


def box(shapes, top, text, left=2):
    shape = shapes.add_textbox(Cm(left), Cm(top), Cm(12), Cm(1))
    shape.text_frame.text = text
    return shape


def add_run(paragraph, text, **attributes):
    run = paragraph.add_run()
    run.text = text
    run.font._element.attrib.update(attributes)
    return run


def hide(shape):
    shape.element.xpath(".//p:cNvPr")[0].set("hidden", "1")


@pytest.mark.parametrize("suffix", copies("impress", ".pptx", ".odp", ".ppt"))
def test_only_what_the_audience_sees_is_read(suffix, tmp_path_factory):
    deck, slide = deck_of("Benefits")
    slide.notes_slide.notes_text_frame.text = "Do not mention the cut"
    line = box(slide.shapes, 5, "Gym is paid up to ").text_frame.paragraphs[0]
    if suffix != ".ppt":  # That format cannot strike text out.
        add_run(line, "200 ", strike="sngStrike")
    add_run(line, "300", strike="noStrike")
    hide(box(slide.shapes, 7, "The budget is 1000"))
    box(slide.shapes, 9, "Parked beside the slide", left=-20)
    line = box(slide.shapes, 11, "Apply ").text_frame.paragraphs[0]
    add_run(line, "here").hyperlink.address = FORM
    cut = deck.slides.add_slide(deck.slide_layouts[5])
    cut.shapes.title.text = "Cut for time"
    cut.element.set("show", "0")
    read = formats.read(suffix, resaved(saved(deck), ".pptx", suffix, tmp_path_factory))
    assert read.title == "Benefits"
    assert [b.text for b in read.blocks][1:] == ["Gym is paid up to 300", f"Apply here ({FORM})"]


def test_a_hidden_title_or_group_and_a_struck_cell_are_not_read():
    deck, slide = deck_of("Draft")
    hide(slide.shapes.title)
    group = slide.shapes.add_group_shape()
    box(group.shapes, 3, "Inside")
    hide(group)
    table = slide.shapes.add_table(2, 2, Cm(2), Cm(5), Cm(9), Cm(3)).table
    for cell, text in zip(table.iter_cells(), ["City", "Rate", "Omsk", "7"], strict=True):
        cell.text = text
    add_run(table.cell(1, 1).text_frame.paragraphs[0], "5", strike="dblStrike")
    assert texts(".pptx", saved(deck)) == ["#1", "City: Omsk; Rate: 7"]


def test_numbered_points_have_their_numbers():
    deck, slide = deck_of("Steps")
    for paragraph in box(slide.shapes, 5, "Ask\nWait\nGo").text_frame.paragraphs:
        paragraph.level = int(paragraph.text == "Wait")
        properties = paragraph._p.get_or_add_pPr()
        kind = {"type": "alphaLcParenR" if paragraph.level else "arabicPeriod"}
        properties.append(properties.makeelement(pptx.oxml.ns.qn("a:buAutoNum"), kind))
    assert texts(".pptx", saved(deck))[1:] == ["1. Ask", "a) Wait", "2. Go"]


def test_a_chart_gives_its_values_as_it_displays_them():
    deck, slide = deck_of("Bonus")
    data = CategoryChartData(number_format="0%")
    data.categories = ["Sales"]
    data.add_series("Share", [0.15])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, Cm(2), Cm(5), Cm(9), Cm(9), data)
    assert texts(".pptx", saved(deck))[1:] == ["Sales; Share: 15%"]
