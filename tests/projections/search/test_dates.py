from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from mnemolog.domain.language.dates import mentions
from mnemolog.domain.language.terms import search_form, words
from tests.projections.search.building import ask, docs, indexed

WEDNESDAY = date(2021, 3, 10)


def read(text, today=WEDNESDAY):
    found = mentions(search_form(text), words(search_form(text)), today.toordinal(), any_year=False)
    periods = [days for mention in found for days in mention.readings]
    return " ".join("/".join(str(date.fromordinal(d)) for d in sorted(set(p))) for p in periods)


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("yesterday", "2021-03-09"),
        ("ontem", "2021-03-09"),
        ("the day before yesterday", "2021-03-08"),
        ("depois de amanhã", "2021-03-12"),
        ("three days ago", "2021-03-07"),
        ("há 3 dias", "2021-03-07"),
        ("a few days ago", "2021-03-06/2021-03-08"),
        ("last Friday", "2021-03-05"),
        ("last Wednesday", "2021-03-03"),
        ("sexta-feira passada", "2021-03-05"),
        ("next Wednesday", "2021-03-17"),
        ("on Monday", "2021-03-08 2021-03-15"),
        ("last week", "2021-03-01/2021-03-07"),
        ("semana passada", "2021-03-01/2021-03-07"),
        ("last weekend", "2021-03-06/2021-03-07"),
        ("no fim de semana passado", "2021-03-06/2021-03-07"),
        ("mês que vem", "2021-04-01/2021-04-30"),
        ("four months ago", "2020-11-01/2020-11-30"),
        ("last year", "2020-01-01/2020-12-31"),
        ("last summer", "2020-06-01/2020-08-31"),
        ("9 March 2021", "2021-03-09"),
        ("March 9th, 2021", "2021-03-09"),
        ("9 de março de 2021", "2021-03-09"),
        ("2021-03-09T10:00", "2021-03-09"),
        ("25/12/2020", "2020-12-25"),
        ("3/9/2020", "2020-03-09 2020-09-03"),
        ("on 24 December", "2020-12-24"),
        ("Feb 2020", "2020-02-01/2020-02-29"),
        ("in May", "2021-05-01/2021-05-31"),
        ("in 2019", "2019-01-01/2019-12-31"),
        ("31 February 2021", ""),
        ("You may march with June", ""),
        ("Order 2019 shipped", ""),
    ],
)
def test_dates_are_read_from_the_day_on_which_they_were_said(text, periods):
    assert read(text) == periods


def test_the_ends_of_the_calendar_are_no_error():
    assert read("999 years ago, in May, last summer", date.min) == "0001-05-01/0001-05-31"
    text = "next year, tomorrow"
    index = indexed([{"text": text, "at": datetime.max.replace(tzinfo=UTC)}])
    assert len(index) == 1


def sales(**fields):
    days = [datetime(2021, month, 10, 1, tzinfo=UTC) for month in (1, 3, 6)]
    return indexed([{"text": "I sold the van yesterday", "at": at, **fields} for at in days])


@pytest.mark.parametrize(
    "query",
    [
        "What happened on 9 March 2021?",
        "O que aconteceu em 9 de março de 2021?",
        "What did I get rid of on 2021-03-09?",
        "What did I sell on March 9?",
        "What did I sell in March 2021?",
    ],
)
def test_yesterday_is_found_by_its_date(query):
    best = ask(sales(), query)[0]
    assert (best.doc, best.relevant) == (1, True)
    assert best.why["date_mentioned"] > 0


def test_a_relative_date_in_a_question_is_read_from_now():
    assert (
        ask(sales(), "What did I sell last month?", now=datetime(2021, 2, 3, tzinfo=UTC))[0].doc
        == 0
    )


def test_the_day_is_that_of_the_zone():
    index = sales(zone=ZoneInfo("America/Sao_Paulo"))
    assert [m.doc for m in ask(index, "What happened on 8 March 2021?") if m.relevant] == [1]
    assert not any(m.relevant for m in ask(sales(), "What happened on 8 March 2021?"))


def test_today_said_in_passing_does_not_bury_an_older_answer():
    old = {"text": "I cook without salt", "at": datetime(2020, 1, 1, tzinfo=UTC)}
    found = ask(indexed([old, "The printer jammed today"]), "What shall I cook today?")
    assert docs(found)[0] == 0
    assert [match.doc for match in found if match.relevant] == [0]
