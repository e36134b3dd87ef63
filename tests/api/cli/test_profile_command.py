"""`mnemolog profile`, and `recall --profile`."""


def test_the_profile_is_printed_with_kinds_or_reasons_and_leads_a_recall(cli):
    cli.text("remember", "I'm allergic to [bold]peanuts")
    cli.text("remember", "The boiler is noisy")
    assert "safety" in cli.text("profile")
    assert "reads as a safety need" in cli.text("profile", "--why")
    assert "I'm allergic to [bold]peanuts" in cli.text("profile", "--text")
    hits = cli.json("recall", "boiler", "--profile")["hits"]
    assert [hit["profile"] for hit in hits] == ["safety", None]
    assert "budget" in cli.error("profile", "--budget", "-1")
