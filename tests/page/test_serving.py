"""The page's own files, and what it shows where there is no answer."""

import re

import requests
from headwater.catalog.server import Tokens
from playwright.sync_api import expect


def test_only_its_own_files_are_served_without_a_token(catalog, serving):
    with serving(tokens=Tokens(read=["reader"])) as url, requests.Session() as client:
        client.trust_env = False
        index = client.get(url)
        policy = index.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy
        for file in re.findall(r'"(page/[\w./]+)"', index.text):
            assert client.get(f"{url}/{file}").status_code == 200, file
        ahead = set(re.findall(r'modulepreload" href="page/(.*?)"', index.text))
        assert ahead >= {"views/home.js", "words.js"} and "canvas.js" not in ahead
        assert "page/roving.js" in client.get(f"{url}/?view=graph").text
        assert "javascript" in client.get(f"{url}/page/views/home.js").headers["content-type"]
        for path in ("page/missing.js", "page/..%2f__init__.py", "page/..%2fapi/v1/show"):
            assert client.get(f"{url}/{path}").status_code == 404, path
        assert client.get(f"{url}/api/v1/activity").status_code == 401
        assert client.post(f"{url}/page/main.js").status_code == 401


def test_an_empty_catalog_a_wrong_name_and_a_lost_server(catalog, serving, visitor, page):
    with serving() as url:
        visitor.open(url)
        expect(page.get_by_role("main")).to_contain_text("headwater demo")
        visitor.audit()
        visitor.follow("Dark colours", "button")

        visitor.open(url, view="dataset", dataset="orders")
        expect(page.get_by_role("alert")).to_contain_text(re.compile("Not found.*orders"))
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        visitor.expect_failures("404")

        page.context.set_offline(True)
        visitor.follow("Map")
        expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
        page.context.set_offline(False)
        visitor.follow("Try again", "button")
        expect(page.get_by_role("main")).to_contain_text("There is nothing here yet")
        visitor.settle()
    visitor.expect_failures("ERR_INTERNET_DISCONNECTED")
