import pytest

from mnemolog import InvalidInput


@pytest.fixture
def created(load):
    def read(*cells, **options):
        rows = "".join(f'{n},t,Open,"{cell}"\n' for n, cell in enumerate(cells))
        reading = load("t.csv", "ID,Title,Status,Created\n" + rows, **options)
        return [moment and moment.isoformat() for moment in reading.column("created")]

    return read


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-01-31", "2024-01-31"),
        ("20240131", "2024-01-31"),
        ("2024/1/31 9:05", "2024-01-31T09:05:00"),
        ("2024-01-31 09:05 PM", "2024-01-31T21:05:00"),
        ("2024-01-31 09:05:00 UTC", "2024-01-31T09:05:00+00:00"),
        ("2024-01-31T09:05:00+0530", "2024-01-31T09:05:00+05:30"),
        ("04/dic/25 1:37 PM", "2025-12-04T13:37:00"),
        ("04/févr./25 12:10 a. m.", "2025-02-04T00:10:00"),
        ("4 de março de 2024", "2024-03-04"),
        ("March 4th, 2024 at 5pm", "2024-03-04T17:00:00"),
        ("4/17/16", "2016-04-17"),
        ("01.02.2024", "2024-02-01"),
        ("Tue Aug 23 2022 13:54:01 GMT+0200 (CEST)", "2022-08-23T13:54:01+02:00"),
        ("45322", "2024-01-31"),
        ("45322,5", "2024-01-31T12:00:00"),
        ("1706659200000", "2024-01-31T00:00:00+00:00"),
        ("n/a", None),
    ],
)
def test_dates_are_read_as_people_write_them(created, cell, expected):
    assert created(cell) == [expected]


@pytest.mark.parametrize(
    "cell", ["soon", "March 4", "March 2024", "2024", "2024-02-30", "2024-01-31 09:00 CST", "####"]
)
def test_no_part_of_a_date_is_invented(created, cell):
    with pytest.raises(InvalidInput, match=r"t\.csv, line 2: Created is .*write a date such as"):
        created(cell)


def test_a_later_row_settles_the_order_for_the_whole_file(created):
    assert created("1/2/24", "13/2/24") == ["2024-02-01", "2024-02-13"]
    assert created("1/2/24", "2/13/24") == ["2024-01-02", "2024-02-13"]


def test_an_unsettled_order_is_asked_for_even_when_bad_rows_are_skipped(created):
    with pytest.raises(InvalidInput, match=r"line 2: Created is '1/2/24'.*--day-first"):
        created("1/2/24", skip_bad_rows=True)
    assert created("1/2/24", day_first=True) == ["2024-02-01"]
    assert created("1/2/24", day_first=False) == ["2024-01-02"]


def test_a_file_with_both_orders_is_refused(created):
    with pytest.raises(InvalidInput, match=r"both orders: '13/2/24'.*'2/13/24'"):
        created("13/2/24", "2/13/24")
    with pytest.raises(InvalidInput, match=r"line 3.*does not fit --day-first"):
        created("13/2/24", "2/13/24", day_first=True)
