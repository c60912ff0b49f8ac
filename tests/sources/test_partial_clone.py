from rubric import Revision, score
from support import commit, git, rules_of


def test_data_that_a_partial_clone_lacks_is_named_and_the_code_is_scored(tmp_path):
    base = commit(tmp_path, {"a.py": "a = 1\n", "model.bin": "old", "weights": "kept"})
    commit(tmp_path, {"a.py": "a = b\n", "model.bin": "new", "film.mp4": "added"})
    for name in (f"{base}:model.bin", "HEAD:model.bin", "HEAD:weights", "HEAD:film.mp4"):
        blob = git(tmp_path, "rev-parse", name)
        (tmp_path / ".git/objects" / blob[:2] / blob[2:]).unlink()

    report = score(Revision(tmp_path, base), Revision(tmp_path))
    assert "hallucination.undefined-name" in rules_of(report.findings)
    missed = {gap.path for gap in report.unchecked if "partial clone" in gap.reason}
    assert missed == {"model.bin", "weights", "film.mp4"}
