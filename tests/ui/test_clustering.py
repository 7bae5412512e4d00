import numpy as np
import pandas as pd
from PIL import Image

from tests.browser import choose, compare, open_tab, settle, upload
from tests.cluster_tables import blobs


def test_clusters_are_found_described_and_downloaded(server, page, tmp_path):
    X, truth = blobs(150, 0, apart=12)
    frame = pd.DataFrame(X, columns=["a.b", "长度"]).assign(kind=np.array([">50K", "![x](y)", "c"])[truth])
    frame.to_csv(tmp_path / "groups.csv", index=False)
    page.goto(f"{server.url}/clustering")
    upload(page, tmp_path / "groups.csv")
    choose(page, "Known groups", "kind")
    assert "k-means is best, with 3 clusters" in compare(page)
    views = {("Performance", "Choosing k"): "BIC: ", ("Clusters", "Against labels"): "![x](y)"}
    for tab, shown in (views | {("Clusters", "Membership"): "长度"}).items():
        open_tab(page, *tab)
        page.get_by_test_id("stVegaLiteChart").get_by_text(shown).first.wait_for()
    open_tab(page, "Clusters", "Profiles")
    page.get_by_text("Cluster 2 (50 rows, 33%)").wait_for()
    page.get_by_role("slider").first.press("ArrowLeft")
    page.get_by_text("Cluster 2 (50 rows, 33%)").wait_for(state="detached")
    page.get_by_text("Showing 2 clusters").wait_for()
    settle(page)
    page.get_by_role("slider").first.press("ArrowRight")
    page.get_by_text("Cluster 2 (50 rows, 33%)").wait_for()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the table with its clusters").click()
    assert pd.read_csv(download.value.path()).groupby("cluster")["kind"].nunique().tolist() == [1, 1, 1]


def test_a_picture_is_compressed_with_no_table(server, page, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (30, 50, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "noise.png")
    page.goto(f"{server.url}/clustering")
    page.get_by_text("Compress a picture").click()
    page.get_by_text("Upload a picture").wait_for()
    page.locator('input[type="file"]').last.set_input_files(tmp_path / "noise.png")
    page.get_by_text("After: 16 colours").wait_for()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the picture").click()
    picture = Image.open(download.value.path())
    assert (picture.size, len(picture.getcolors())) == ((50, 30), 16)
