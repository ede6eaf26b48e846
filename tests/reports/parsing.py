"""Reports as a browser would read them."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    """The tags and text of HTML, which must close its elements in order."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.open = [], set(), []
        self.text, self.outside_code, self.deepest = "", "", 0
        self.feed(html)
        assert not self.open

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)
        if tag != "meta":
            self.open.append(tag)
            self.deepest = max(self.deepest, len(self.open))

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data
        if "code" not in self.open:
            self.outside_code += data


def rendered(markdown):
    return Page(MARKDOWN.render(markdown))
