"""Make docs/page.png from the demo, in a catalog of its own: python -m scripts.screenshot"""

from pathlib import Path

from playwright.sync_api import expect

from benchmarks.bench import fresh_bench
from benchmarks.browsing import chromium

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "page.png"
MOST_BYTES = 200_000


def main() -> None:
    with fresh_bench(quick=True) as bench:
        bench.headwater("demo")
        with bench.serving() as url, chromium() as browser:
            page = browser.new_page(
                viewport={"width": 1200, "height": 742}, device_scale_factor=1.5
            )
            page.goto(f"{url}/?view=rows&namespace=demo&dataset=billing_report")
            page.get_by_role("link", name="150", exact=True).click()
            expect(page.locator(".hw-node")).to_have_count(4, timeout=60_000)
            page.mouse.move(0, 0)
            picture = page.screenshot(animations="disabled")
    if len(picture) > MOST_BYTES:
        raise SystemExit(f"The picture has {len(picture):,} bytes, which is too many for a README.")
    PICTURE.write_bytes(picture)
    print(f"Wrote {PICTURE}")


if __name__ == "__main__":
    main()
