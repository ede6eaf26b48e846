"""What people come to the page for, from the first click to the answer. They share one catalog."""

import re
from contextlib import chdir

import events
import pandas as pd
import pytest
from headwater.catalog import Catalog
from headwater.catalog.demo import clinic
from headwater.catalog.server import Tokens
from playwright.sync_api import expect
from spline.building import Builder, event
from support import copy_job, csv, declare, empty, write

HOSTILE = "<img src=x onerror=alert(1)>&amp;'\"]"
COLUMN = "</text><script>alert(2)</script>"
VALUE = "<a href=javascript:alert(3)>x</a>"
FAN, SALES = 26, 130
REPLICA = "postgres://replica:5432"
ACCOUNT = 2**53 + 1  # the first integer that a JavaScript number cannot hold


def spark_runs():
    b = Builder()
    lines = b.read("file:/lake/lines", "item price quantity")
    sold = b.step("Filter", lines, condition=b.binary(lines["quantity"], ">", 0))
    priced = b.select(sold, "item", takings=b.binary(sold["price"], "*", sold["quantity"]))
    plan = {**b.write(priced, "file:/lake/takings"), "name": "price_lines"}
    failure = event(timestamp=event()["timestamp"] + 3_600_000, error="The disk is full\n at write")
    return [plan, event(durationNs=2_500_000_000), failure]


def replication():
    copy = events.dataset("orders", "id", namespace=REPLICA)
    copy["facets"]["columnLineage"] = {
        "fields": {"id": {"inputFields": [events.source("orders.id")]}}
    }
    return events.event("COMPLETE", 1, "replicate", [events.dataset("orders", "id")], [copy])


def load(catalog):
    clinic.load(catalog, "demo")
    catalog.receive(spark_runs(), namespace="spark")
    fan = [copy_job(f"copy_{n}", "hub", f"spoke_{n}", {"id": ["id"]}) for n in range(FAN)]
    odd = copy_job(f"job {HOSTILE}", HOSTILE, "plain", {"id": ["id"]})
    described = {
        "name": HOSTILE,
        "columns": ["id", COLUMN],
        "description": VALUE,
        "owners": [VALUE],
    }
    declare(catalog, *fan, odd, datasets=[described])
    catalog.rows.load(csv("odd.csv", f"id,{COLUMN}", f"1,{VALUE}"), HOSTILE, key="id")
    for time, source in (("2024-01-01T00:00Z", "old_rates"), ("2024-02-01T00:00Z", "new_rates")):
        job = copy_job("convert", source, "prices", {"rate": ["rate"]})
        declare(catalog, job, file="rates.yaml", at=time)
    catalog.receive([replication()])
    payments = pd.DataFrame({"id": [1], "account": [ACCOUNT]})
    catalog.rows.load(csv("banks.csv", "id", "1"), "banks", key="id")
    catalog.rows.load(
        csv("accounts.csv", "id,bank", f"{ACCOUNT},404"),
        "accounts",
        key="id",
        from_={"banks": "bank"},
    )
    catalog.rows.load(payments, "payments", key="id", from_={"accounts": "account"})
    script = f"""
        CREATE TABLE sales AS SELECT n AS amount, 1 AS till FROM range({SALES}) AS t(n);
        CREATE TABLE takings_by_till AS SELECT till, sum(amount) AS sum FROM sales GROUP BY till;
        CREATE TABLE doubled AS SELECT 2 * amount AS amount FROM sales;
        CREATE TABLE doubled_sum AS SELECT sum(amount) AS sum FROM doubled;
    """
    catalog.run(write("tills.sql", script), on="duckdb:///shop.duckdb")


@pytest.fixture(scope="module")
def site(browser, server, driver, serving, tmp_path_factory):
    empty(driver)
    with (
        chdir(tmp_path_factory.mktemp("project")),
        Catalog(server.uri, username=server.username, password=server.password) as catalog,
    ):
        load(catalog)
    with serving() as url:
        yield url


def box(page, name):
    return page.locator(f'.hw-node[data-name="{name}"]')


def lit_columns(page):
    return page.locator(".hw-column.hw-lit .hw-name")


def names_of(found):
    return sorted(found.all_text_contents())


def test_from_a_search_to_a_columns_path(site, visitor, page):
    visitor.open(site)
    failed = page.locator("section", has_text="Failed runs")
    expect(failed).to_contain_text("The disk is full")
    visitor.audit()
    page.get_by_role("combobox").press_sequentially("tota")
    match = page.get_by_role("option", name="billing_report.total")
    expect(match).to_be_visible()
    visitor.audit()
    match.click()

    expect(page).to_have_title("Map of billing_report.total · Headwater")
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    expect(page.get_by_label("Details")).to_contain_text("clinic_sheet.Price")
    assert names_of(lit_columns(page)) == ["Price", "Qty", "amount", "price", "quantity", "total"]
    expect(box(page, "patients")).to_have_class(re.compile("hw-dim"))
    assert sum("/api/v1/graph" in each for each in visitor.requests) == 1
    page.get_by_role("switch").check()
    expect(page.get_by_label("Legend")).to_contain_text("Indirect")
    visitor.follow("What would break?")  # the tab, which keeps the column
    expect(page.get_by_label("What if")).to_have_value("total")
    expect(page.get_by_label("Change", exact=True)).to_have_value("drop")


def test_a_picture_too_large_for_the_window_opens_on_the_lit_path(site, visitor, page):
    page.set_viewport_size({"width": 1200, "height": 768})
    visitor.open(site, view="graph", dataset="billing_report", column="total", up=100)
    for end in ("clinic_sheet", "billing_report"):
        expect(box(page, end)).to_be_in_viewport(ratio=0.99)
    page.get_by_label("How far").select_option(label="Only the path")
    expect(box(page, "patients")).to_have_count(0)
    expect(lit_columns(page)).to_have_count(6)
    expect(page.locator(".partial")).to_have_count(0)
    for _ in range(2):
        visitor.follow("Zoom in", "button")
    expect(page.locator(".partial")).to_have_count(1)


def test_a_long_number_keeps_its_digits_and_a_gap_is_no_origin(site, visitor, page):
    visitor.open(site, view="rows", dataset="payments")
    expect(page.locator("tbody td").last).to_have_text(str(ACCOUNT))
    page.get_by_role("rowheader").get_by_role("link").click()
    expect(page.locator("section", has_text="It is not known beyond")).to_contain_text("accounts")
    expect(page.get_by_text("It starts in")).to_have_count(0)


def test_datasets_of_one_name_are_told_apart(site, visitor, page):
    visitor.open(site, view="dataset", dataset="orders")
    expect(page.get_by_role("alert")).to_contain_text(REPLICA)
    expect(page.get_by_role("alert")).not_to_contain_text("--namespace")
    visitor.expect_failures("400")
    visitor.follow("Search for “orders”")
    page.locator("tr", has_text=REPLICA).get_by_role("link", name="orders", exact=True).click()
    visitor.follow("id")
    page.locator(".hw-node:not(.hw-start) .hw-column").click()
    expect(page.locator(".heading")).not_to_contain_text(REPLICA)

    visitor.open(site, view="job", job="replicate", operation=3)
    page.get_by_label("Details").get_by_role("link", name="orders", exact=True).click()
    expect(page.locator(".heading")).to_contain_text(REPLICA)


def test_from_a_reports_cell_to_its_spreadsheet_line(site, visitor, page):
    visitor.open(site, view="dataset", dataset="billing_report")
    visitor.audit()
    visitor.follow("Rows")
    page.get_by_label("Text to find").fill("Ada")
    visitor.follow("Filter", "button")
    expect(page.locator("tbody tr")).to_have_count(1)
    visitor.audit()
    visitor.follow("150")

    answer = page.locator("section", has_text="It starts in")
    expect(answer).to_contain_text("clinic.xlsx, sheet March, lines 4, 5")
    steps = page.get_by_label("Step by step").get_by_role("heading")
    expect(steps).to_contain_text(["charges", "staging", "clinic_sheet"])
    visitor.audit()
    page.get_by_label("Rows of clinic_sheet").get_by_role("link", name="35").click()
    expect(page.locator(".subject")).to_contain_text("clinic.xlsx, sheet March, line 5")
    visitor.follow("Where does it go?")
    expect(page.locator("section", has_text="It ends up in")).to_contain_text("billing_report")


def test_a_row_tells_where_and_why_it_was_left_out(site, visitor, page):
    visitor.open(site, view="rows", dataset="clinic_sheet", text="John Doe")
    page.get_by_role("rowheader").get_by_role("link").click()
    visitor.follow("Where does it go?")
    left_out = page.locator("section", has_text="It was left out")
    expect(left_out).to_contain_text("sent to triage: the patient is not identified")
    expect(left_out).to_contain_text("dedupe_patients left row 5005 of staging out")


def test_a_large_sum_shows_its_count_first(site, visitor, page):
    visitor.open(site, view="rows", dataset="takings_by_till")
    visitor.follow(str(sum(range(SALES))))
    steps = page.get_by_label("Step by step")
    expect(steps).to_contain_text(f"{SALES} rows")
    expect(steps.locator("tbody tr")).to_have_count(0)
    visitor.follow("Show the rows", "button")
    visitor.follow("Next", "button")
    expect(steps).to_contain_text(f"Rows 11 to 20 of {SALES}")
    assert len(visitor.download("Download as CSV")[1].splitlines()) == 1 + SALES
    expect(steps).not_to_contain_text("The steps stop here")

    visitor.open(site, view="rows", dataset="doubled_sum")
    address = page.locator("tbody td a").get_attribute("href")
    page.goto(f"{site}/{address}&limit=50")
    expect(steps).to_contain_text("The steps stop here")


def test_through_a_spark_plan(site, visitor, page):
    visitor.open(site, view="job", job="price_lines")
    details = page.get_by_label("Details")
    box(page, "Filter").locator(".hw-title").click(force=True)
    expect(details).to_contain_text("quantity > 0")
    expect(details.locator("section", has_text="Fields of its result")).to_contain_text("item")
    visitor.audit()
    page.get_by_label("Follow a field").select_option(label="takings")
    expect(details).to_contain_text("takings = price * quantity")
    visitor.settle()
    assert set(names_of(lit_columns(page))) == {"price", "quantity", "takings"}

    visitor.follow("Runs")
    runs = page.locator("tbody tr")
    expect(runs).to_contain_text([re.compile("Failed.*The disk is full"), re.compile(r"2\.5 s")])
    runs.first.get_by_role("link").click()
    expect(page.locator(".notice.bad")).to_contain_text("The disk is full")
    visitor.audit()
    visitor.follow("What is stale because of it?")
    expect(page.locator("tbody tr", has_text="Stale")).to_contain_text("/lake/takings")


def test_to_a_downloaded_impact_report(site, visitor, page):
    visitor.open(site, view="browse", text="stag")
    visitor.follow("staging")
    visitor.follow("What would break?")
    page.get_by_label("What if").select_option("price")
    page.get_by_label("Change", exact=True).select_option("rename")
    page.get_by_label("New name").fill("cost")
    page.keyboard.press("Enter")
    expect(page.locator("section", has_text="What breaks")).to_contain_text("charges.amount")
    expect(page.locator("section", has_text="Whom to tell")).to_contain_text("billing3 would break")
    visitor.audit()
    name, report = visitor.download("Download the report")
    assert name == "impact-staging-price.html"
    assert all(word in report for word in ("<svg", "cost", "split_charges", "finance"))


def test_history_marks_and_lists_the_differences(site, visitor, page):
    visitor.open(site, view="history", dataset="prices")
    visitor.settle()
    page.get_by_label("As it was on").fill("2024-01-15T12:00")
    visitor.follow("Show", "button")
    expect(page).to_have_url(re.compile("as_of=2024-01-15T12"))
    expect(box(page, "new_rates")).to_have_class(re.compile("hw-added"))
    own = page.locator("section", has_text="Changes to this dataset")
    expect(own.locator("li", has_text="Takes data from old_rates")).to_contain_text("Removed")
    visitor.audit()
    visitor.follow("A day ago", "button")
    expect(own).to_contain_text("Nothing has changed")


def test_the_map_keeps_its_place_and_the_back_button_retraces_each_step(site, visitor, page):
    visitor.open(site, view="graph", dataset="billing_report", up=1)
    charges = box(page, "charges")
    visitor.settle()
    width = charges.bounding_box()["width"]
    page.mouse.move(100, 300)
    page.mouse.wheel(0, 100)
    page.mouse.down()
    page.mouse.move(300, 320, steps=2)
    page.mouse.up()
    visitor.settle()
    before = charges.bounding_box()
    assert before["width"] < width

    charges.locator("[data-action=up]").click()
    expect(box(page, "staging")).to_be_visible()
    charges.locator("[data-action=open]").click()
    charges.locator(".hw-column[data-name=amount]").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("charges")
    expect(lit_columns(page)).to_have_count(6)
    after = charges.bounding_box()
    assert (after["x"], after["y"]) == pytest.approx((before["x"], before["y"]), abs=2)

    page.reload()  # as whoever is sent the link sees it
    expect(lit_columns(page)).to_have_count(6)
    page.go_back()
    expect(page).to_have_title("Map of billing_report · Headwater")
    expect(charges.locator(".hw-column")).to_have_count(6)
    page.go_back()
    expect(charges.locator(".hw-column")).to_have_count(0)
    page.go_back()
    expect(box(page, "staging")).to_have_count(0)
    page.go_forward()
    expect(box(page, "staging")).to_have_count(1)


def test_many_neighbours_are_grouped_and_fit_a_phone(site, visitor, page):
    page.set_viewport_size({"width": 390, "height": 800})
    visitor.open(site, view="graph", dataset="hub")
    expect(box(page, "hub")).to_be_in_viewport()
    spokes = page.locator(".hw-node[data-name^=spoke]")
    few = spokes.count()
    assert 0 < few < FAN
    page.locator("[data-action=ungroup]").first.press("Enter")
    expect(spokes.nth(few)).to_be_attached()
    visitor.follow("Fit the whole picture", "button")
    frame, scene = (page.locator(each).bounding_box() for each in (".frame", ".hw-scene"))
    assert scene["height"] < frame["height"]
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_with_the_keyboard_alone(site, visitor, page):
    def tab_to(target):
        for _ in range(25):
            page.keyboard.press("Tab")
            if target.evaluate("(each) => each === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {target}")

    visitor.open(site)
    visitor.settle()
    page.keyboard.type("/billing_rep")
    expect(page.get_by_role("option").first).to_contain_text("billing_report")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    tab_to(page.get_by_role("link", name="Where does it come from?"))
    page.keyboard.press("Enter")
    tab_to(box(page, "billing_report"))
    page.keyboard.press("ArrowLeft")
    expect(box(page, "sum_charges")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Details").get_by_role("heading", level=2)).to_have_text("sum_charges")
    page.keyboard.press("ArrowRight")
    tab_to(box(page, "billing_report").locator("[data-action=open]"))
    page.keyboard.press("Enter")
    expect(box(page, "billing_report").locator("[data-action=close]")).to_be_focused()
    columns = box(page, "billing_report").locator(".hw-column")
    tab_to(columns.first)
    for _ in range(
        columns.evaluate_all("(all) => all.findIndex((c) => c.dataset.name == 'total')")
    ):
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(lit_columns(page)).to_have_count(6)
    expect(page.locator(".hw-column[data-name=total]")).to_be_focused()
    expect(page.get_by_label("Details")).to_contain_text("Comes from")
    visitor.audit()


def test_hostile_names_stay_text(site, visitor, page):
    def is_harmless():
        visitor.settle()
        expect(page.locator(".failure")).to_have_count(0)
        expect(page.locator("main :is(img, script, [href^=javascript])")).to_have_count(0)

    visitor.open(site, view="browse")
    page.get_by_role("combobox").fill("<img")
    page.get_by_role("option").filter(has_text="Dataset").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    expect(page.locator(".prose")).to_have_text(VALUE)
    visitor.follow(COLUMN)
    expect(page.locator(".hw-column.hw-lit")).to_have_attribute("data-name", COLUMN)
    is_harmless()
    page.locator(".hw-node[data-name^='job ']").click()
    expect(page.get_by_label("Details").locator("h2")).to_have_text(f"job {HOSTILE}")
    for link in ("What would break?", "History", "Rows", VALUE):
        visitor.follow(link)
        is_harmless()
    expect(page.locator(".figure")).to_have_text(VALUE)


def test_a_late_reply_does_not_replace_a_newer_one(site, visitor, page):
    held = []
    page.route("**/search?text=charges*", lambda route: held.append(route))
    visitor.open(site, view="nowhere")
    with page.expect_request("**/search?text=charges*"):
        page.get_by_role("combobox").fill("charges")
    with page.expect_event("requestfailed"):
        page.get_by_role("combobox").fill("new_rat")
    expect(page.get_by_role("option")).to_contain_text(["new_rates"])
    held[0].abort()


def test_a_view_asks_once_and_gives_up_when_it_is_left(site, visitor, page):
    held = []
    page.route("**/api/v1/show*", lambda route: held.append(route))
    visitor.open(site, view="cell", dataset="staging")
    expect(page.get_by_text("The link may be cut short")).to_be_visible()
    visitor.follow("Browse")
    page.get_by_label("Narrow by").press_sequentially("stag")
    with page.expect_event("requestfailed"):
        visitor.follow("Headwater")
    expect(page.get_by_role("link", name="Browse the datasets")).to_be_visible()
    assert len(held) == 1
    held[0].abort()


def test_a_token_is_asked_for_once_and_stays_out_of_urls(site, serving, visitor, page):
    with serving(tokens=Tokens(read=["reader-secret"], write=["writer-secret"])) as url:
        visitor.open(url, view="impact", dataset="staging")
        field = page.get_by_label("Token", exact=True)
        field.fill("writer-secret")
        visitor.audit()
        field.press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text("That token may not read")
        field.fill("reader-secret")
        field.press("Enter")
        expect(page.locator("section", has_text="Whom to tell")).to_contain_text("finance")
        page.reload()
        assert "billing_report" in visitor.download("CSV")[1]
        visitor.settle()
    assert not any("secret" in each for each in [page.url, *visitor.requests])
    assert page.evaluate("localStorage.length") == 0
    visitor.expect_failures("401")
    visitor.expect_failures("403")
