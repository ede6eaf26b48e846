"""Real Chromium, and a visitor who notices whatever goes wrong in it."""

import os
import shutil
import threading
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from headwater.catalog import Catalog
from headwater.catalog.server import Patience, Server, Settings
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # it would be emulated, at great cost
PATIENT = Patience(for_probe=60, at_start=60)  # a loaded machine must not pass for an outage
AUDIT = """async (options) => {
    const slight = axe._audit.rules.filter(({ impact }) => /minor|moderate/.test(impact));
    const rules = Object.fromEntries(slight.map(({ id }) => [id, { enabled: false }]));
    const { violations } = await axe.run({ ...options, rules, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
}"""

expect.set_options(timeout=30_000)


# Not for the session: while Playwright runs, the main thread has an event loop.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        required = os.environ.get("HEADWATER_TEST_CHROMIUM") == "required"
        (pytest.fail if required else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET, *NO_GPU])


@pytest.fixture(scope="module")
def serving(server, tmp_path_factory):
    """Gives the URL of a server that runs for the length of a block."""

    @contextmanager
    def serve(**options):
        settings = Settings(port=0, patience=PATIENT, neo4j=server.uri, **options)
        with Catalog(server.uri, username=server.username, password=server.password) as catalog:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("HEADWATER_HOME", str(tmp_path_factory.mktemp("home")))
                running = Server(catalog, settings).__enter__()
            thread = threading.Thread(target=running.run)
            thread.start()
            try:
                yield running.url
            finally:
                running.stop()
                thread.join()
                running.__exit__()

    return serve


class Visitor:
    def __init__(self, page):
        self.page, self.url, self.errors, self.requests = page, None, [], []
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request.url))

    def open(self, url, **params):
        self.url = url
        self.page.goto(f"{url}/?{urlencode(params)}")

    def settle(self):
        self.page.evaluate("new Promise(requestAnimationFrame)")
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def follow(self, name, role="link"):
        self.page.get_by_role(role, name=name, exact=True).first.click()

    def download(self, button):
        with self.page.expect_download() as started:
            self.follow(button, "button")
        return started.value.suggested_filename, started.value.path().read_text(encoding="utf-8")

    def audit(self):
        """Nothing serious bars anyone from what is shown, in light or in dark."""
        if not self.page.locator("dialog").count():
            self.settle()
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE_SCRIPT)
        colours = {"runOnly": ["color-contrast", "link-in-text-block"]}
        for theme, options in (("dark", colours), ("light", {})):
            self.page.emulate_media(color_scheme=theme)
            expect(self.page.locator("html")).to_have_attribute("data-theme", theme)
            assert self.page.evaluate(AUDIT, options) == [], theme

    def expect_failures(self, cause):
        """Chromium itself logs each request that fails."""
        logged = [e for e in self.errors if e.startswith("Failed to load resource") and cause in e]
        assert logged
        self.errors[:] = [each for each in self.errors if each not in logged]


@pytest.fixture
def visitor(browser):
    with browser.new_context(viewport={"width": 1366, "height": 768}, timezone_id="UTC") as context:
        visitor = Visitor(context.new_page())
        yield visitor
    assert visitor.errors == []
    own = (f"{visitor.url}/", f"blob:{visitor.url}/")
    assert [each for each in visitor.requests if not each.startswith(own)] == []


@pytest.fixture
def page(visitor):
    return visitor.page
