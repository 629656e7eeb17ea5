"""HTML for CSS and XPath selectors."""

import parsel


def selectable(html: str, url: str | None = None) -> parsel.Selector:
    """What follows `</html>` ends the body, as in a browser. lxml makes further roots of it."""
    document = parsel.Selector(html, type="html", base_url=url)
    root = document.root
    for later in list(root.itersiblings("*")):
        if (body := root.find("body")) is None:
            root.append(body := root.makeelement("body"))
        body.append(later)
        for wrapper in [*later.iterchildren("head", "body"), later]:
            wrapper.drop_tag()
    return document
