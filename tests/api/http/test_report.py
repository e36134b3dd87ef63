from mnemolog.api.report import checker


def test_a_report_comes_as_json_or_as_a_page_and_for_a_past_point(client, space):
    note = space.remember("The rent is 900")
    space.remember("The rent is 900")
    past = client.get(f"/v1/reports/{note.id}", params={"known": 1})
    assert "confidence is 37" in checker.check_text(past.text).confirmed[2]
    page = client.get(f"/v1/reports/{note.id}", params={"format": "html"})
    assert "confidence is 49" in checker.check_text(page.text).confirmed[2]
    assert client.get("/v1/reports/nothing").status_code == 404
