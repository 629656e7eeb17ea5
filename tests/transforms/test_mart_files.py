import pytest

from pricelake.transforms.mart_files import Table, build_order, script


def order_of(root, scripts):
    for name, text in scripts.items():
        (path := root / f"{name}.sql").parent.mkdir(exist_ok=True)
        path.write_text(text)
    return build_order(root)


def test_a_file_is_a_mart_and_runs_after_what_it_needs(tmp_path):
    scripts = {
        "marts/a": "-- depends_on: sql/x, function\nFROM z",
        "marts/b": "FROM b",
        "marts/y": "WITH a AS (SELECT 'FROM b') FROM a -- JOIN b",
        "marts/z": "SELECT 1",
        "sql/x": "select 1 from z join\n y",
    }
    order = ["marts/z", "marts/y", "sql/x", "function", "marts/a", "marts/b"]
    assert order_of(tmp_path, scripts).whole == order


def test_a_cycle_is_named(tmp_path):
    with pytest.raises(ValueError, match="marts/a -> marts/b -> marts/a"):
        order_of(tmp_path, {"marts/a": "FROM b", "marts/b": "FROM a"})


def test_a_script_says_that_its_rows_are_each_of_one_product(tmp_path):
    scripts = {
        "marts/a": "CREATE TABLE a AS FROM b;",
        "marts/b": "-- scope: product\n-- depends_on: sql/x\n"
        "CREATE TABLE b AS FROM c\nORDER BY c.n DESC, m;",
        "sql/x": "CREATE TEMP TABLE c AS SELECT 1;",
    }
    assert order_of(tmp_path, scripts) == ([], ["sql/x", "marts/b"], ["marts/a"])
    assert script("marts/b", tmp_path).tables == [Table("b", ("n DESC", "m"))]


@pytest.mark.parametrize(
    ("query", "mistake"),
    [("FROM b\nORDER BY n", "needs marts/b, which spans"), ("SELECT 1", "ORDER BY")],
)
def test_a_script_of_one_product_has_an_order_and_reads_no_other_kind(tmp_path, query, mistake):
    scripts = {"marts/a": f"-- scope: product\nCREATE TABLE a AS {query};"}
    with pytest.raises(ValueError, match=mistake):
        order_of(tmp_path, scripts | {"marts/b": "CREATE TABLE b AS SELECT 1 AS n;"})
