from datetime import datetime

import pytest

from mnemolog import InvalidInput
from tests.infrastructure.importers.test_conversations import zipped

ANDROID = """\
21/11/2022, 17:58 - Messages and calls are end-to-end encrypted. Tap to learn more.
21/11/2022, 17:59 - Mira Holt changed the group name from "Plan: A" to "Choir"
21/11/2022, 18:00 - Mira Holt: <Media omitted>
21/11/2022, 18:01 - Mira Holt: This message was deleted
21/11/2022, 18:02 - Mira Holt: Rehearsal: 19:30

Bring the blue folder <This message was edited>
02/12/2022, 09:05 - +44 7700 900123: IMG-20221202-WA0001.jpg (file attached)
The hall
"""
IPHONE = """\
[21/11/2022, 17:58:03] Choir: \u200eMessages and calls are end-to-end encrypted.
\u200e[21/11/2022, 18:00:40] Mira Holt: \u200eimage omitted
[21/11/2022, 18:01:00] Mira Holt: \u200eDiese Nachricht wurde gelöscht.
[21/11/2022, 18:02:11] ~\u202fMira Holt: Rehearsal: 19:30

Bring the blue folder \u200e<This message was edited>
\u200e[02/12/2022, 09:05:00] \u202a+44\xa07700\xa0900123\u202c: The hall \u200e<attached: 1.jpg>
"""


@pytest.mark.parametrize("content", [ANDROID, IPHONE, IPHONE.replace("\n", "\r\n")])
def test_each_message_is_a_record_with_its_speaker_date_and_continued_lines(load, content):
    reading = load("choir.txt", content)
    assert reading.texts == ["Rehearsal: 19:30\n\nBring the blue folder", "The hall"]
    assert reading.field("actor") == ["Mira Holt", "+44 7700 900123"]
    assert [f"{at:%F %R}" for at in reading.field("at")] == ["2022-11-21 18:02", "2022-12-02 09:05"]
    assert len(reading.skipped) >= 3
    assert reading.refs == load("other.txt", ANDROID).refs


@pytest.mark.parametrize(
    "start",
    [
        "11/21/22, 6:02\u202fPM - ",
        "21/11/22, 6:02 p. m. - ",
        "21.11.22, 18:02 - ",
        "21/11/2022 18:02 - ",
        "21/11/2022 à 18:02 - ",
        "21-11-2022 18:02 - ",
        "2022/11/21 下午6:02 - ",
        "[21.11.2022 klo 18.02.00] ",
        "[2022-11-21, 6:02:00 PM] ",
        "[18:02, 21/11/2022] ",
    ],
)
def test_the_time_is_read_as_each_country_writes_it(load, start):
    assert load("c.txt", f"{start}Mira: Hi\n").field("at") == [datetime(2022, 11, 21, 18, 2)]  # noqa: DTZ001


def test_the_order_of_day_and_month_is_asked_for_where_no_date_shows_it(load):
    chat = "02/12/2022, 09:05 - Mira: Hi\n"
    with pytest.raises(InvalidInput, match="--day-first or --month-first"):
        load("c.txt", chat)
    assert load("c.txt", chat, day_first=False).field("at")[0].month == 2
    assert load("c.txt", f"{chat}12/25/2022, 09:05 - Mira: Hi\n").field("at")[0].month == 2


def test_a_time_of_day_that_is_not_known_is_named(load):
    with pytest.raises(InvalidInput, match=r"line 1: the time is .*illalla"):
        load("c.txt", "21.11.2022 6.02 illalla - Mira: Hi\n")


def test_a_pasted_chat_stays_in_the_message_that_quotes_it(load):
    quoted = "Look:\n[20/11/2022, 10:00:00] Jon: I quit"
    assert load("c.txt", f"21/11/2022, 18:02 - Mira: {quoted}\n").texts == [quoted]


def test_the_zip_names_the_session_and_its_media_are_passed_over(load):
    export = zipped({"_chat.txt": IPHONE, "1.jpg": b"\xff\xd8", "notes.txt": "An attached file"})
    assert load("WhatsApp Chat - Choir (2).zip", export).field("session") == ["whatsapp:Choir"] * 2


@pytest.mark.parametrize(
    "line", ["[2022-11-21 18:02:11] worker: started", "21/11/2022 18:02 - INFO: started"]
)
def test_a_programs_log_is_not_taken_for_a_chat(load, line):
    assert load("log.txt", line).texts == [line]


def test_a_message_without_end_is_refused(load):
    message = "21/11/2022, 18:02 - Mira: Hi\n"
    chat = message + "and more\n" * 40_000 + message
    with pytest.raises(InvalidInput, match=r"line 1: .*over the limit"):
        load("c.txt", chat)
    reading = load("c.txt", chat, skip_bad_rows=True)
    assert (reading.texts, len(reading.skipped)) == (["Hi"], 1)


@pytest.mark.parametrize(
    "content",
    [
        "[\ufeff21.05.23, 08:15:00] Ida: Tea?\n\ufeff\ufeff[21.05.23, 08:16:00] Kai: Yes\n",
        "21/05/2023 08:15:00: Ida: Tea?\n21/05/2023 08:16:00: Kai: Yes\n",
        "5/21/23, 8:15:00 AM: Ida: Tea?\n5/21/23, 8:16:00 AM: Kai: Yes\n",
    ],
)
def test_stray_marks_and_an_older_iphones_lines_are_read_as_messages(load, content):
    reading = load("saved.txt", content)
    assert (reading.texts, reading.field("actor")) == (["Tea?", "Yes"], ["Ida", "Kai"])
    assert reading.field("at")[0].isoformat() == "2023-05-21T08:15:00"


def test_a_chat_in_an_unknown_layout_is_refused_and_a_log_is_not(load):
    chat = "2023년 5월 21일 08:15, Ida: Tea?\n2023년 5월 21일 08:16, Kai: Yes\n"
    with pytest.raises(InvalidInput, match=r"has no line such as .* --format lines"):
        load("saved.txt", chat)
    assert len(load("saved.txt", chat, format="lines").texts) == 2
    assert len(load("run.txt", "21/05/2023 08:15:00 | INFO: up\n" * 2).texts) == 2


def test_what_an_iphone_says_of_an_attachment_is_left_out_in_any_language(load):
    reading = load(
        "_chat.txt",
        "\u200e[21.05.23, 08:15:00] Ida: Plan B.pdf • \u200e2 páginas \u200edocumento omitido\n"
        "\u200e[21.05.23, 08:16:00] Kai: Unser Boot \u200eBild weggelassen\n",
    )
    assert (reading.texts, len(reading.skipped)) == (["Unser Boot"], 1)
