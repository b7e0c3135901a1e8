"""Measures each page in Chromium, from a phone to a wide monitor."""

import pytest

WIDTHS = (390, 768, 1024, 1920)

# Each finding names its element. What is folded away or scrolls on purpose, as a deep lineage does, is left out.
FAULTS = r"""() => {
    const faults = [], width = document.documentElement.clientWidth;
    const say = (fault, element, text) => faults.push(`${fault}: <${element.localName}> ${text.slice(0, 60)}`);
    if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
    while (texts.nextNode()) {
        const node = texts.currentNode, parent = node.parentElement;
        if (parent.closest("svg, select") || !parent.checkVisibility()) continue;
        const box = (parent.closest("td, th, pre, .badge, .box, .card, .facts > div") ?? document.body)
            .getBoundingClientRect();
        for (const word of node.data.matchAll(/[\p{L}\d]+(?:[,.]\d+)*%?/gu)) {
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            const parts = [...range.getClientRects()].filter(part => part.width);
            if (parts.some(part => part.right > Math.min(box.right, width) + 1 || part.left < box.left - 1))
                say("out of its box", parent, word[0]);
            if (word[0].length <= 20 && parts.some(part => part.top > parts[0].top + 4))
                say("broken in the middle", parent, word[0]);
        }
    }
    for (const element of document.querySelectorAll("main *:not(svg *, input, select, .columns-many .picture)"))
        if (getComputedStyle(element).overflowX != "visible" && element.scrollWidth > element.clientWidth + 1)
            say("cut off", element, element.textContent.trim());
    for (const code of document.querySelectorAll(".diff tr:first-child td:last-child"))
        if (code.offsetWidth < 0.75 * document.querySelector("main").offsetWidth)
            say(`a diff ${code.offsetWidth} px wide`, code, code.textContent);
    for (const drawing of document.querySelectorAll(".drawing"))
        if ([...drawing.querySelectorAll(".picture, .steps")].filter(each => each.checkVisibility()).length != 1)
            faults.push("the lineage is not shown exactly once");
    return faults;
}"""


def faults_by_width(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    found = {}
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        found[width] = page.evaluate(FAULTS)
    return {width: faults[:5] for width, faults in found.items() if faults}


@pytest.mark.parametrize(
    ("path", "in_view"),
    [
        ("/", "td .badge"),
        ("/incidents/9533", ".diff mark"),
        ("/incidents/9533/passport", "td"),
        ("/incidents/long", ".diff mark"),
        ("/incidents/long/passport", "td"),
        ("/incidents/huge", "#assets summary"),
        ("/incidents/awkward", ".command"),
        ("/checks", "td .badge"),
        (f"/checks/analytics-{'c' * 12}-{'d' * 12}", "#moved .number:is(td)"),
        ("/what-if?table=raw.orders&column=total_cents&to=total", ".diff .badge"),
    ],
)
def test_all_is_in_view_and_words_stay_whole(page, path, in_view):
    assert page.goto(path).ok
    assert faults_by_width(page) == {}
    page.set_viewport_size({"width": WIDTHS[0], "height": 800})
    assert page.locator(in_view).first.is_visible()


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        ("document.querySelector('.listing').style.minWidth = '720px'", "the page scrolls sideways"),
        ("document.querySelector('#assets td').style.width = '30px'", "broken in the middle"),
        ("document.querySelector('.diff table').style.width = '115px'", "a diff"),
    ],
)
def test_the_measurements_notice_a_fault(page, style, fault):
    page.set_viewport_size({"width": WIDTHS[0], "height": 800})
    page.goto("/incidents/9533")
    page.evaluate(style)
    assert any(each.startswith(fault) for each in page.evaluate(FAULTS))
