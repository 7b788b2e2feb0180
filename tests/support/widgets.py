"""Show a widget in a bare page, and operate it as a reader would."""

import time

from mahaedu.widgets.scripts import bundle

PAGE = """<!doctype html><html lang="en" data-theme="{theme}"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>Widget</title>
<body style="margin: 8px; background: {paper}"><main>{body}</main></html>"""
TOUCHES = [("touchStart", 0, 0), ("touchMove", 0.6, 0.1), ("touchMove", 1, 0.2), ("touchEnd", 1, 1)]


def mount(open_page, folder, widget, *, theme="light", width=760, **options):
    """Open ``widget`` from a file in ``folder``, with no kernel. Options go to Playwright."""
    body = widget._repr_mimebundle_()[0]["text/html"]
    paper = {"light": "white", "dark": "#121212"}[theme]
    path = folder / f"{type(widget).__name__}.html"
    path.write_text(PAGE.format(theme=theme, paper=paper, body=body), encoding="utf-8")
    page = open_page(path.as_uri(), viewport={"width": width, "height": 1200}, **options)
    if options.get("java_script_enabled", True):
        settle(page)
    return page


def settle(page):
    """Wait until the next frame has been drawn."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def values(page):
    """The values that the page holds now."""
    return page.locator(".mahaedu-widget").evaluate(
        """({ model }) =>
        Object.fromEntries(Object.keys(model.get("_initial")).map((k) => [k, model.get(k)]))"""
    )


def set_values(page, **changes):
    """Change values as Python would."""
    page.locator(".mahaedu-widget").evaluate(
        "({ model }, changes) => Object.entries(changes).forEach((pair) => model.set(...pair))",
        changes,
    )
    settle(page)


def readouts(page):
    """The text of each readout, by its label."""
    return dict(
        page.locator("[data-readout]").evaluate_all(
            "(cells) => cells.map((cell) => [cell.dataset.readout, cell.lastChild.textContent])"
        )
    )


def drag(page, locator, across, down, *, touch=False):
    """Drag from the middle of an element by so many pixels."""
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    if touch:
        screen = page.context.new_cdp_session(page)
        # The finger rests before it lifts. Lifted while moving, it starts a fling, and Chromium
        # spends the next tap on stopping that.
        start = time.time() - 1
        for kind, share, after in TOUCHES:
            fingers = (
                [] if kind == "touchEnd" else [{"x": x + share * across, "y": y + share * down}]
            )
            event = {"type": kind, "touchPoints": fingers, "timestamp": start + after}
            screen.send("Input.dispatchTouchEvent", event)
    else:
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + across, y + down, steps=2)
        page.mouse.up()
    settle(page)


def call(page, module, function, *arguments):
    """Call a function that a file in ``widgets/js`` exports."""
    return page.evaluate(f"(given) => {bundle(module)}.{function}(...given)", list(arguments))
