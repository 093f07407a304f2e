import pytest


@pytest.fixture
def drafted(tmp_path):
    """The contract that `init` drafts for a frame whose label is y."""
    from evenfold.profiling.draft import infer_contract

    def drafted(frame, **roles):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return infer_contract(tmp_path / "table.csv", "y", **roles)[0]

    return drafted
