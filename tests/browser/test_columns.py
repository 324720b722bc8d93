"""The user's own columns, from the dialog to the player's plots."""

from playwright.sync_api import expect

from ..support.browser import button, chart_in, episode_url


def test_a_file_is_added_plotted_and_removed(app, page, v2):
    def open_dialog():
        page.goto(f"{app}/dataset?source={v2}&tab=episodes")
        button(page, "Your columns…").click()
        return page.get_by_role("dialog", name="Your columns")

    dialog = open_dialog()
    contents = {"loss.csv": b"episode,step,<i>loss\n3,1,5\n3,2,6\n3,4,7\n9,0,1", "book.xlsx": b"PK\x03\x04"}
    files = [{"name": name, "mimeType": "text/csv", "buffer": data} for name, data in contents.items()]
    dialog.get_by_label("File of columns", exact=True).set_input_files(files)
    expect(dialog.get_by_role("alert")).to_contain_text("book.xlsx: this is a workbook")
    expect(dialog.get_by_role("listitem")).to_contain_text("<i>loss.1 row matches no episode or step: episode 9.")

    page.goto(episode_url(app, v2, episode=3))
    plot = page.get_by_role("figure", name="<i>loss")
    plot.scroll_into_view_if_needed()
    drawn = chart_in(plot).evaluate("({figure}) => [figure.traces[0].y, figure.gaps]")
    assert drawn == [[None, 5, 6, None, 7, None, None, None, None], []]

    dialog = open_dialog()
    button(page, "Remove loss.csv").dblclick()
    expect(dialog.get_by_role("listitem")).to_have_count(0)
    expect(dialog.get_by_role("alert", include_hidden=True)).to_be_empty()
