import shutil

import pytest


@pytest.fixture(scope="module")
def checkout(root, tmp_path_factory):
    """A copy of the notebooks and their data, to play in."""
    top = tmp_path_factory.mktemp("checkout")
    for folder in ("notebooks", "data/reconstructed", "data/simulated", "data/public"):
        shutil.copytree(root / folder, top / folder)
    return top
