import shutil

import duckdb
import pytest

import pricelake
from pricelake.lake.home import Home
from pricelake.transforms.build import build
from pricelake.transforms.languages import language_of_site
from tests.batches import ask, copy, days_ago, land_clean

SHOPS = {
    "en": [
        "Sony Wireless Headphones", "Leather Boots for Men", "Mug of Steel", "Oak Hand Rail",
        "Sony Audio Cable", "Garden Hose with Spray Gun",
    ],
    "de": [
        "Sony Kabellose Kopfhörer", "Große Tasse für Kaffee", "Gift gegen Ratten", "Boote aus Holz",
        "Schuhe für Kinder", "Nova 9 Handy mit Ladegerät", "Nova 9 Case",
    ],
    "es": [
        "Zapatillas de running para mujer", "Jabón líquido de limón", "Snacks salados de maíz",
        "Camiseta de algodón", "Aceite de oliva virgen", "Cafetera KM-20A", "Cafetera KM-20E",
        "Maní pelado", "Cepillo para el pelo largo y rizado", "Leche sin lactosa",
    ],
    "fr": [
        "Thé vert à la menthe", "Savon vert", "Crèmes glacées à la vanille",
        "Boissons GLACEES pour les enfants", "Chaussures de randonnée",
    ],
    "pl": [
        "Zupa pomidorowa z makaronem", "Ręcznik papierowy biały", "Sok jabłkowy tłoczony",
        "Płyn do mycia naczyń", "Chleb bez orzechów", "Ogórki kiszone",
    ],
    "ru": ["Молоко пастеризованное", "Чайник красный", "Сыр твёрдый выдержанный", "Хлеб ржаной"],
    "el": ["Παπούτσια για τρέξιμο", "Ελληνικός καφές φίλτρου"],
    "uk": ["Цукерки шоколадні з горіхами", "Навушники бездротові білі Earbuds"],
    "zh": ["无线蓝牙耳机 降噪运动", "不锈钢电热水壶 家用大容量"],
    "ja": ["ワイヤレスマウス 静音", "ステンレスの電気ケトル", "おいしい緑茶のセット"],
    "th": ["น้ำดื่มขวดใหญ่", "ข้าวหอมมะลิคัดพิเศษ", "หูฟังไร้สาย"],
    "hi": ["बच्चों की किताबें", "ताज़ा दूध और दही", "बासमती चावल का पैकेट"],
    "ar": ["الحليب الطازج كامل الدسم", "قَهْوَة عربية محمصة", "أحذية رياضية للرجال"],
    "he": ["חָלָב טרי בבקבוק", "אוזניות אלחוטיות לבנות"],
}  # fmt: skip


def offers(titles):
    return [{"name": title, "sku": title, "price": 10} for title in titles]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("languages")).make()
    for site, titles in SHOPS.items():
        rows = offers(titles)
        if site in ("en", "de"):
            rows[0]["gtin"] = "00036000291452"
        land_clean(home, site, rows, at=days_ago(1))
    for site in ("pl", "en"):  # As `add` writes it from a theme's <html lang="en">.
        (home.sites / f"{site}.yaml").write_text("start_urls: []\nlocale: en")
    land_clean(home, "terse", offers(["Tomaten"]), at=days_ago(1))
    build(home)
    return home


@pytest.fixture(scope="module")
def warehouse(home):
    return pricelake.connect(home)


def titles(products):
    return [{offer.name for offer in product.offers} for product in products]


def by_macro(warehouse, query):
    rows = warehouse.sql("SELECT product_id FROM search(?)", [query])
    return [warehouse.product(row["product_id"]) for row in rows]


def test_a_language_is_told_from_the_titles(home):
    languages = dict(ask(home, "SELECT site, language FROM site_health"))
    assert languages == {site: site for site in SHOPS} | {"terse": None}


def test_a_few_foreign_titles_do_not_overrule_an_english_locale():
    assert language_of_site(SHOPS["fr"] + SHOPS["en"], "en_GB") == "en"
    assert language_of_site(SHOPS["fr"][:2], "en_GB") == "en"


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("zapatilla", "Zapatillas de running para mujer"),
        ("jabones", "Jabón líquido de limón"),
        ("snack", "Snacks salados de maíz"),
        ("lactosas", "Leche sin lactosa"),
        ("pelo", "Cepillo para el pelo largo y rizado"),
        ("km20e", "Cafetera KM-20E"),
        ("Kopfhörern", "Sony Kabellose Kopfhörer"),
        ("kopfhorern", "Sony Kabellose Kopfhörer"),
        ("headphone", "Sony Kabellose Kopfhörer"),
        ("grosse tassen", "Große Tasse für Kaffee"),
        ("pomidorowy", "Zupa pomidorowa z makaronem"),
        ("reczniki", "Ręcznik papierowy biały"),
        ("orzechow", "Chleb bez orzechów"),
        ("sokow", "Sok jabłkowy tłoczony"),
        ("thé vert", "Thé vert à la menthe"),
        ("boisson glacée", "Boissons GLACEES pour les enfants"),
        ("молока", "Молоко пастеризованное"),
        ("красные чайники", "Чайник красный"),
        ("твердый", "Сыр твёрдый выдержанный"),
        ("παπουτσι", "Παπούτσια για τρέξιμο"),
        ("καφές", "Ελληνικός καφές φίλτρου"),
        ("earbud", "Навушники бездротові білі Earbuds"),
        ("水壶", "不锈钢电热水壶 家用大容量"),
        ("ケトル", "ステンレスの電気ケトル"),
        ("น้ำ", "น้ำดื่มขวดใหญ่"),
        ("หูฟัง", "หูฟังไร้สาย"),
        ("किताब", "बच्चों की किताबें"),
        ("ताजा", "ताज़ा दूध और दही"),
        ("حليب", "الحليب الطازج كامل الدسم"),
        ("قهوه", "قَهْوَة عربية محمصة"),
        ("احذية", "أحذية رياضية للرجال"),
        ("חלב", "חָלָב טרי בבקבוק"),
        ("חָלָב", "חָלָב טרי בבקבוק"),
    ],
)
def test_python_and_the_macro_find_a_form_with_no_correction(warehouse, query, title):
    results = warehouse.results(query, 1, counts=False)
    assert results.corrected is None
    assert title in titles(results.products)[0]
    assert title in titles(by_macro(warehouse, query))[0]


@pytest.mark.parametrize(
    ("query", "title"), [("booten", "Boote aus Holz"), ("handy", "Nova 9 Handy mit Ladegerät")]
)
def test_a_stemmer_reaches_only_the_shops_of_its_language(warehouse, query, title):
    assert titles(warehouse.search(query)) == titles(by_macro(warehouse, query)) == [{title}]


def test_a_word_counts_once_for_a_product_of_two_languages(warehouse):
    assert len({row["score"] for row in warehouse.sql("FROM search('sony')")}) == 1
    assert len(warehouse.search("sony")) == 2
    assert titles(warehouse.search("sony rail"))[0] == {"Oak Hand Rail"}


def test_corrections_and_suggestions_are_words_as_shops_write_them(warehouse):
    assert warehouse.results("ręcznik papeirowy bialy").corrected == "ręcznik papierowy bialy"
    assert warehouse.results("чайнек").corrected == "чайник"
    assert warehouse.suggest("kopfh") == ["kopfhörer"]
    assert warehouse.suggest("son") == ["sony"]
    assert warehouse.suggest("the sony h") == ["the sony headphones"]
    assert warehouse.suggest("jabones liq") == ["jabones líquido"]


def test_an_english_accessory_is_known_in_any_shop(warehouse):
    close = [p for p in warehouse.search("nova 9", sort="price") if p.close_match]
    assert titles(close) == [{"Nova 9 Handy mit Ladegerät"}]


@pytest.mark.slow
def test_a_locale_overrules_and_an_incremental_build_equals_a_full_one(home, tmp_path):
    def index():
        return [ask(home, f"FROM work.{t} ORDER BY ALL") for t in ("words", "postings", "endings")]

    home = copy(home, tmp_path)
    (home.sites / "terse.yaml").write_text("start_urls: []\nlocale: de_AT")
    (home.sites / "uk.yaml").write_text("start_urls: []\nlocale: ru")
    (home.sites / "pl.yaml").write_text("locale: [")
    build(home)
    languages = dict(ask(home, "SELECT site, language FROM site_health"))
    assert [languages[site] for site in ("terse", "uk", "pl")] == ["de", "ru", "pl"]
    incremental = index()
    build(home, full=True)
    assert index() == incremental


def test_a_warehouse_from_before_languages_is_searched_in_english(home, tmp_path):
    old = Home(tmp_path).make()
    with duckdb.connect(shutil.copy(home.warehouse, old.warehouse)) as db:
        db.execute("""
            DROP TABLE work.endings; DROP TABLE work.brands;
            CREATE TABLE work.english AS
            SELECT * EXCLUDE (language, spelling, own_term) FROM work.words WHERE language = 'en';
            CREATE OR REPLACE VIEW work.words AS FROM work.english""")
    warehouse = pricelake.connect(old)
    assert titles(warehouse.search("lether boot")) == [{"Leather Boots for Men"}]
    assert warehouse.suggest("gard") == ["garden"]
    with pytest.raises(pricelake.PricelakeError, match="pricelake build"):
        warehouse.search("cable", brand="Sony")
