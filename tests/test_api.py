"""The API reference is the code's."""

import tumble as tb
from docs import make_api


def test_the_page_is_up_to_date():
    assert make_api.PAGE.read_text("utf-8") == make_api.render(), "Run: python docs/make_api.py"


def test_every_public_name_has_a_docstring():
    summaries = {entry.name: entry.summary for entry in make_api.entries()}
    own = {name: summaries[f"tb.{name}"].partition("Extends `")[0] for name in tb.__all__}
    assert [name for name, summary in own.items() if not summary] == []


def test_the_page_has_every_method_and_property_of_the_public_classes():
    listed = {(entry.owner, entry.name) for entry in make_api.entries()}
    for name in "World", "Body", "Bodies", "Sand", "Recording", "Flight", "Fit", "Surrogate":
        members = {(f"tb.{name}", one) for one in dir(getattr(tb, name)) if one[0] != "_"}
        assert members - listed == set()
