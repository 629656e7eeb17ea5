import pytest

from pricelake.config.site_files import load_site, site_or_default
from pricelake.core.errors import PricelakeError

START = "start_urls: [https://shop.example]\n"


def load(home, text):
    (home.sites / "shop.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_site(home, "shop")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_site_file_as_people_write_it(home, encoding):
    text = START + "currency: nok\nlocale: nb-NO\ncountry: NO\nfields: {price: .pris}\nschedule:\n"
    site = load(home, text.replace("\n", "\r\n").encode(encoding))
    assert (site.start_urls, site.currency) == (["https://shop.example/"], "NOK")
    assert (site.locale, site.country, site.fields["price"].css) == ("nb_NO", "NO", ".pris")
    assert site.throttle.delay == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "start_urls: missing. List where to start"),
        (START + "curency: USD", "unknown key 'curency'. Did you mean 'currency'?"),
        (START + "currency: $", "currency: '$' is not an ISO 4217 code. Write"),
        (START + "throttle: {delay: fast}", "Give the seconds between requests"),
        (START + "fields: {price: {xpath: '//['}}", "fields.price: '//[' is not a valid selector"),
        (START + "fields: {cost: b}", "fields.cost: not a field of an offer"),
        (START + "fields: {confidence: b}", "fields.confidence: not a field"),
        (START + "schedule: {cron: daily}", "schedule.cron: 'daily' is not a cron"),
        (START + "schedule: {timezone: Mars}", "schedule.timezone: 'Mars' is no time zone"),
        (START + "schedule: daily", "schedule: it takes keys of its own (not 'daily')"),
        (START + "fields:\n  price: #price", "fields.price: it has no value. Put quotes"),
        (START + "throttle.delay: 2", "Write `throttle: {delay: ...}`."),
        (START + "shards: 2\nrender: true", "Remove `shards`."),
        (START + "exclude: ['(']", "exclude.0:"),
        (START + "currency: USD\ncurrency: EUR", "duplicate key"),
        ("start_urls: [ftp://a.example]", "start_urls.0: 'ftp://a.example' is not an http(s) URL"),
        ("start_urls: [", "line 1"),
        ("- a", "key: value"),
        pytest.param("#" * 1_100_000, "limit", id="huge"),
    ],
)
def test_a_mistake_names_its_file_key_and_fix(home, text, words):
    with pytest.raises(PricelakeError, match=r"shop\.yaml") as error:
        load(home, text)
    assert words in str(error.value)


def test_a_password_in_a_start_url_is_refused_and_not_repeated(home):
    with pytest.raises(PricelakeError, match="user name or password") as error:
        load(home, "start_urls: ['https://me:hunter2@shop.example/']")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("name", ["../up", "a b", "", ".hidden"])
def test_a_site_name_cannot_leave_its_folder(home, name):
    with pytest.raises(PricelakeError, match="cannot name a site"):
        site_or_default(home, name)
