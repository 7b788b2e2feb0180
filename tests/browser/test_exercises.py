"""The in-page checker, from file:// and with no kernel."""

import json
from dataclasses import asdict

import pytest
from axe_playwright_python.sync_playwright import Axe
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

import mahaedu as me
from mahaedu.practice import Mistake, ask, define
from mahaedu.practice.checking.typed_answers import read
from mahaedu.practice.page.exercise import page_parts
from mahaedu.practice.page.variants import variant_names
from tests.support.typed_answers import (
    CASES,
    DATA,
    FORMS,
    TWO_MEANINGS,
    assert_as_tabled,
    near_answers,
)

READ = "cases => cases.map(([part, text]) => mahaeduPractice.read(part, text))"
CHECK = "tries => tries.map(([parts, answers]) => mahaeduPractice.check(parts, answers))"
STORED = "localStorage.getItem('mahaedu-progress')"


@pytest.fixture
def show(open_page, tmp_path):
    """Open a bare page of these objects. It is marked as a page of the book, but has no MathJax."""

    def open_with(*objects, theme="light", before="", **options):
        body = "".join(item._repr_html_() for item in objects)
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        # Like the book's pages, it first loads a script file. A page from a folder that reads
        # localStorage any sooner after a reload sometimes finds it empty, in a busy Chromium.
        path.with_suffix(".js").write_text(before, encoding="utf-8")
        path.write_text(
            f'<!doctype html><html lang="en" data-theme="{theme}" data-content_root="./">'
            f'<meta charset="utf-8"><title>Trial</title><script src="{path.stem}.js"></script>'
            f"<main>{body}</main>",
            encoding="utf-8",
        )
        return open_page(path.as_uri(), **options)

    return open_with


def test_the_page_reads_the_shared_table(show):
    page = show(me.exercise("find-the-slip"))
    readings = page.evaluate(READ, [[asdict(FORMS[c["form"]]), c["typed"]] for c in CASES])
    for case, reading in zip(CASES, readings, strict=True):
        assert_as_tabled(case, reading["status"], reading["message"])


def test_the_page_reads_any_text_as_python_does(show):
    page = show(me.exercise("find-the-slip"))
    texts = {"1+" * 999 + "1", "-" * 1999 + "1", "1^" * 999 + "1", "√" * 1999 + "1", "1" * 2001}

    @settings(max_examples=600)
    @given(st.text(max_size=8) | near_answers)
    def collect(text):
        texts.add(text)

    collect()
    for part in FORMS.values():
        script = "([part, texts]) => texts.map(text => mahaeduPractice.read(part, text).message)"
        messages = page.evaluate(script, [asdict(part), sorted(texts)])
        assert dict(zip(sorted(texts), messages, strict=True)) == {
            text: read(part, text).message for text in texts
        }


def test_the_page_marks_the_whole_bank_as_python_does(show):
    tries = []
    for question in (exercise.draw(1) for exercise in me.practice.load().values()):
        parts = {k: part for k, part in question.parts.items() if part.kind != "function"}
        right = {letter: part.answer for letter, part in parts.items()}
        tries += [(question, right), (question, {k: f"2*({a})" for k, a in right.items()})]
        for letter, part in parts.items():
            wrong = [*(mistake.answer for mistake in part.mistakes), f"1.008*({part.answer})"]
            wrong += [f"100*({part.answer})", f"({part.answer})/100"]
            tries += [(question, right | {letter: answer}) for answer in wrong]

    for key, typed in [*TWO_MEANINGS, ("1", "0.33"), ("0.115", "11.5"), ("11.5", "0.115")]:
        part = ask.number("x?", key, mistakes=[Mistake("third", "1/3", "A third.")])
        tries.append((ask.question("", part, hints=[], solution=""), {"a": typed}))

    page = show(me.exercise("find-the-slip"))
    sent = json.dumps([[page_parts(question), answers] for question, answers in tries])
    marked = json.loads(page.evaluate(f"text => JSON.stringify(({CHECK})(JSON.parse(text)))", sent))
    seen = set()
    for (question, answers), marks in zip(tries, marked, strict=True):
        expected = question.check(answers).marks
        for letter, mark in marks.items():
            mistakes, same = question.parts[letter].mistakes, expected[letter]
            comment = mistakes[mark["index"]].message if "index" in mark else mark["comment"]
            got = (mark["status"], mark["mistake"], comment, mark["reading"]["message"])
            assert got == (same.status, same.mistake, same.comment, same.reading.message)
            seen.add(mark["status"])
    assert seen == {"correct", "follow", "wrong", "unreadable"}


def test_answering_by_keyboard_and_coming_back(show):
    page = show(me.exercise("diagonal-distance"))
    first, second = page.locator(".mx-feedback").all()
    page.keyboard.press("Tab")
    page.keyboard.type("1,528\n")
    expect(first).to_contain_text("not marked wrong")
    expect(page.locator(".mx-state")).to_be_hidden()

    page.get_by_role("textbox", name="(a) What is").fill("10")
    expect(page.locator(".mx-echo").first).to_have_text("Read as 10.")
    page.keyboard.press("Tab")
    page.keyboard.type("3.16\n")
    expect(first).to_contain_text("That is the Euclidean value")
    expect(second).to_contain_text("follows correctly")
    expect(page.locator(".mx-state")).to_have_text("Tried")

    page.locator("[name=a]").fill("2")
    page.locator("[name=b]").fill("√2")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator(".mx-state")).to_have_text("✓ Solved")
    expect(page.locator("[name=b]")).to_have_value("√2")


def test_hints_solution_and_new_numbers(show):
    page = show(me.exercise("diagonal-distance"))
    for count, name in enumerate(["Hint", "Next hint"], 1):
        page.get_by_role("button", name=name).click()
        expect(page.locator(".mx-hint")).to_have_count(count)
    page.get_by_role("button", name="Solution").click()
    expect(page.locator(".mx-solution")).to_contain_text("The SDs are 3 and 1")

    def answer(answers):
        for letter, text in answers.items():
            page.locator(f"[name={letter}]").fill(text)
        page.get_by_role("button", name="Check").click()

    answer({"a": "2", "b": "1.41"})
    expect(page.locator(".mx-state")).to_have_text("Done with the solution")
    page.get_by_role("button", name="New numbers").click()
    expect(page.locator(".mx-setting")).to_be_focused()
    expect(page.locator(".mx-solution")).to_have_count(0)
    page.reload()
    answer(me.exercise("diagonal-distance", seed="0/1").answer)
    expect(page.locator(".mx-state")).to_have_text("✓ Solved")


def test_fixed_numbers_and_code_offer_only_what_works(show):
    page = show(me.exercise("whitening-proof"), me.exercise("write-the-distance"))
    expect(page.get_by_role("button", name="New numbers")).to_have_count(0)
    page = show(me.exercise("find-the-slip"), me.exercise("write-the-distance"))
    page.get_by_role("radio", name="4").check()
    page.locator("[name=b]").fill("1/3")
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".mx-feedback").nth(1)).to_contain_text("doubled the cross terms")
    page.reload()
    expect(page.get_by_role("radio", name="4")).to_be_checked()
    # As in JupyterLab, this page has no Python of its own.
    expect(page.locator(".mx-code")).to_contain_text("Write it in a notebook")
    expect(page.get_by_role("button", name="Check")).to_have_count(1)


def test_a_solution_once_seen_is_remembered(show):
    question = me.exercise("one-covariate")
    page = show(question)
    page.get_by_role("button", name="Solution").click()
    page.locator("[name=a]").fill(question.answer)
    page.reload()
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".mx-state")).to_have_text("Done with the solution")


def test_with_no_other_numbers_the_solution_asks_first_and_one_can_start_again(show):
    question = me.exercise("whitening-proof")
    page = show(question)

    def press(*names):
        for name in names:
            page.get_by_role("button", name=name, exact=True).click()

    def solve():
        for letter, part in question.parts.items():
            box = page.locator(f"[name={letter}]")
            if part.kind == "choice":
                box.nth(part.labels.index(part.answer)).check()
            else:
                box.fill(part.answer)
        press("Check")

    press("Solution")
    expect(page.get_by_role("button", name="Keep trying")).to_be_focused()
    assert Axe().run(page, ".mahaedu-exercise").response["violations"] == []
    press("Keep trying")
    expect(page.locator(".mx-solution, .mx-asking")).to_have_count(0)
    assert page.evaluate(STORED) is None
    expect(page.get_by_role("button", name="Start again")).to_have_count(0)

    press("Solution", "Show it")
    expect(page.locator(".mx-solution")).to_be_visible()
    solve()
    expect(page.locator(".mx-state")).to_have_text("Done with the solution")
    page.reload()
    press("Start again")
    assert not any(page.evaluate("[...new FormData(document.forms[0]).values()]"))
    expect(page.locator(".mx-aside pre")).to_contain_text(f"(a) {question.parts['a'].answer}")
    expect(page.locator(".mx-aside pre")).to_be_hidden()
    solve()
    expect(page.locator(".mx-state")).to_have_text("✓ Solved")
    press("Solution")
    expect(page.locator(".mx-solution")).to_be_visible()
    expect(page.get_by_role("button", name="Start again")).to_have_count(0)


def test_what_is_forgotten_does_not_come_back_from_another_tab(show):
    question = me.exercise("diagonal-distance")
    page = show(question, me.practice.progress())
    for letter, text in question.answer.items():
        page.locator(f"[name={letter}]").fill(text)
    page.keyboard.press("Enter")
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(".mx-total")).to_contain_text("1 of", timeout=30_000)
    other.once("dialog", lambda dialog: dialog.accept())
    other.get_by_role("button", name="Forget").click()
    expect(page.locator("[name=b]")).to_have_value("", timeout=30_000)
    page.locator("[name=a]").fill("5")
    (entry,) = json.loads(page.evaluate(STORED))["exercises"].values()
    assert (entry["state"], entry["answers"]) == ("new", {"a": "5", "b": ""})


def load(page, path):
    page.locator("[type=file]").set_input_files(path)
    expect(page.locator(".mx-loaded")).to_contain_text(path.name, timeout=30_000)
    return page.inner_text(".mx-loaded")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_saved_progress_is_added_to_what_another_browser_has(show, tmp_path, version):
    sample = (DATA / f"progress_v{version}.json").read_text(encoding="utf-8")
    page = show(me.practice.progress(), before=stored(sample))
    with page.expect_download() as download:
        page.get_by_role("button", name="Save to a file").click()
    download.value.save_as(tmp_path / "saved.json")

    here = {"find-the-slip": {"state": "solved", "answers": {"a": "3"}}}
    page = show(
        me.practice.progress(), before=stored(json.dumps({"version": 2, "exercises": here}))
    )
    assert load(page, tmp_path / "saved.json").startswith("Loaded")
    expect(page.locator(".mx-total")).to_contain_text("2 of")
    both, there = json.loads(page.evaluate(STORED))["exercises"], json.loads(sample)["exercises"]
    assert both.pop("find-the-slip")["answers"] == {"a": "3"}
    there.pop("find-the-slip", None)
    assert {id: {key: both[id][key] for key in there[id]} for id in both} == there


def draft(code, version, **more):
    entry = {"state": "tried", "answers": {"a": code}, **more}
    return json.dumps({"version": version, "exercises": {"one-covariate": entry}})


@pytest.mark.parametrize(("here", "there", "kept"), [(1, 2, "there"), (2, 1, "here")])
def test_the_newer_answers_win_when_a_file_is_loaded(show, tmp_path, here, there, kept):
    page = show(me.practice.progress(), before=stored(draft("here", 3, typed=here)))
    (tmp_path / "there.json").write_text(draft("there", 3, typed=there), encoding="utf-8")
    load(page, tmp_path / "there.json")
    entry = json.loads(page.evaluate(STORED))["exercises"]["one-covariate"]
    (other,) = {"here", "there"} - {kept}
    assert entry["answers"] == {"a": kept}
    assert entry["aside"] == [{"why": "loaded", "answers": {"a": other}}]


def test_an_earlier_file_of_the_same_answers_sets_nothing_aside(show, tmp_path):
    here = draft("41", 3, typed=2, answers={"a": "41", "b": "7"})
    page = show(me.practice.progress(), before=stored(here))
    there = draft("41", 3, typed=1, answers={"a": "41", "b": ""})
    (tmp_path / "there.json").write_text(there, encoding="utf-8")
    load(page, tmp_path / "there.json")
    entry = json.loads(page.evaluate(STORED))["exercises"]["one-covariate"]
    assert (entry["answers"], entry["aside"]) == ({"a": "41", "b": "7"}, [])


def test_of_two_undated_answers_neither_is_lost(show, tmp_path):
    question = me.exercise("one-covariate")
    name = variant_names(question, 0)[0]
    page = show(question, me.practice.progress(), before=stored(draft("41", 2, variant=name)))
    (tmp_path / "there.json").write_text(draft("42", 2, variant=name), encoding="utf-8")
    for _ in range(2):
        load(page, tmp_path / "there.json")
    page.reload()
    expect(page.locator("[name=a]")).to_have_value("41")
    expect(page.locator(".mx-aside pre")).to_have_text(["(a) 42"])


def test_answers_to_other_numbers_are_explained_and_kept_out_of_the_boxes(show):
    sample = (DATA / "progress_v1.json").read_text(encoding="utf-8")
    page = show(me.exercise("diagonal-distance"), before=stored(sample))
    expect(page.locator(".mx-state")).to_have_text("✓ Solved")
    expect(page.locator("[name=b]")).to_have_value("")
    page.locator("[name=a]").fill("5")
    page.reload()
    expect(page.locator(".mx-aside")).to_contain_text("with different numbers or parts")
    expect(page.locator(".mx-aside pre")).to_have_text("(a) 2 (b) √2")
    page.get_by_role("button", name="Delete these answers").click()
    page.reload()
    expect(page.locator(".mx-aside")).to_have_count(0)
    expect(page.locator("[name=a]")).to_have_value("5")


@pytest.mark.parametrize(("factor", "box", "notes"), [(2, "7", 0), (3, "", 1)])
def test_an_answer_outlasts_new_wording_but_not_a_new_key(show, factor, box, notes):
    def worded(words, factor):
        def recipe(draw):
            x = draw.integer(1, 999)
            return ask.question(f"{words} {x}.", ask.number("?", factor * x), hints=[], solution="")

        return define("multiple", "A multiple")(recipe).draw()

    page = show(worded("Double", 2))
    page.get_by_role("button", name="New numbers").click()
    page.locator("[name=a]").fill("7")
    setting = page.inner_text(".mx-setting")
    page = show(worded("Multiply", factor), before=stored(page.evaluate(STORED)))
    expect(page.locator("[name=a]")).to_have_value(box)
    expect(page.locator(".mx-aside")).to_have_count(notes)
    assert (page.inner_text(".mx-setting") == setting.replace("Double", "Multiply")) != notes


def test_a_file_that_is_not_progress_changes_nothing(show, tmp_path):
    page = show(me.practice.progress())
    for number, (text, said) in enumerate(
        [("{cut", "not a file"), ("[1]", "not a file"), ('{"version":9,"exercises":{}}', "later")]
    ):
        path = tmp_path / f"file-{number}.json"
        path.write_text(text, encoding="utf-8")
        assert said in load(page, path)
    assert page.evaluate(STORED) is None


def stored(text):
    return f"if (!{STORED}) localStorage.setItem('mahaedu-progress', {json.dumps(text)});"


def test_version_1_progress_is_shown_and_can_be_forgotten(show):
    sample = (DATA / "progress_v1.json").read_text(encoding="utf-8")
    page = show(me.practice.progress(), before=stored(sample))
    in_the_page = sum(item.counts for item in me.practice.load().values())
    in_the_page -= page.get_by_text("For a notebook").count()
    expect(page.locator(".mx-total")).to_contain_text(f"1 of {in_the_page} solved")
    expect(page.locator("[data-id=find-the-slip]")).to_have_text("Tried")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Forget").click()
    expect(page.locator("[data-state=solved]")).to_have_count(0)


@pytest.mark.parametrize(
    ("before", "kept"),
    [
        (stored('{"version":4}'), '{"version":4}'),
        (stored("{broken"), None),
        ("Storage.prototype.getItem = () => { throw new DOMException('blocked'); };", None),
    ],
    ids=["later version", "damaged", "blocked"],
)
def test_an_exercise_works_whatever_is_in_storage(show, before, kept):
    page = show(me.exercise("one-covariate"), before=before)
    page.locator("[name=a]").fill(me.exercise("one-covariate").answer)
    page.keyboard.press("Enter")
    expect(page.locator(".mx-state")).to_have_text("✓ Solved")
    assert kept is None or page.evaluate(STORED) == kept


def test_an_authors_text_stays_text(show):
    text = "</script><image src=x>"  # In HTML this is an img, a tag that `draw` would refuse.

    @define("markup", text)
    def markup(draw):
        part = ask.choice(
            text, f"{text} {draw.integer(1, 99)}", mistakes=[Mistake(text, text, text)]
        )
        return ask.question(text, part, hints=[text], solution=text)

    page = show(markup.draw())
    page.get_by_role("button", name="New numbers").click()
    expect(page.locator(".mx-setting")).to_have_text(text)
    expect(page.locator("img")).to_have_count(0)


def test_without_scripts_the_question_shows_and_the_solution_is_folded(show):
    page = show(me.exercise("diagonal-distance"), java_script_enabled=False)
    expect(page.locator(".mx-setting")).to_be_visible()
    expect(page.locator(".mx-solution")).to_be_hidden()
    expect(page.get_by_role("button")).to_have_count(0)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_accessible_with_everything_open(show, theme):
    questions = map(me.exercise, ["find-the-slip", "whitening-proof", "write-the-distance"])
    page = show(*questions, theme=theme)
    page.locator("[name=b]").first.fill("1/3")
    for button in page.locator(
        "[type=submit]:visible, [data-action=hint], [data-action=solution]"
    ).all():
        button.click()
    assert Axe().run(page, ".mahaedu-exercise").response["violations"] == []


def test_in_the_book_on_a_phone(site, open_page):
    page = open_page(site.page("review/part-1").url, viewport={"width": 375, "height": 700})
    exercise = page.locator(".mahaedu-exercise").first
    exercise.get_by_role("button", name="New numbers").click()
    exercise.locator("[name=b]").fill("-1")
    for name in ["Check", "Hint", "Solution"]:
        exercise.get_by_role("button", name=name).click()
    expect(exercise.locator(".mx-solution mjx-container").first).to_be_visible(timeout=30_000)
    expect(exercise).not_to_contain_text("\\(")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    # Preloading would fetch the style sheets, which a page from file:// may not do.
    assert Axe().run(page, ".mahaedu-exercise", {"preload": False}).response["violations"] == []
    link = exercise.get_by_role("link", name="Reread Chapter 2")
    expect(link).to_have_attribute("href", "../chapters/02-ranking.html#by-hand")

    page.goto(site.page("progress").url)
    expect(page.locator("[data-id=review-1-from-a-summary]")).to_have_text("Tried")
