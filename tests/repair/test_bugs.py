import pytest

from shapelens.dialects.caffe.dialect import Caffe
from shapelens.repair.diagnose import diagnose
from shapelens.repair.search.search import Search
from tests.drawn import analyse
from tests.nets import conv, residual

TEXT = residual(0) + conv("res0_a", "data")
PLANTED = pytest.mark.parametrize(("owner", "name"), [(Caffe, "write"), (Caffe, "check_group"), (Search, "run")])


@PLANTED
def test_a_bug_is_reported_and_hides_no_error(monkeypatch, bugs_are_reported, owner, name):
    monkeypatch.setattr(owner, name, lambda *_: 1 / 0)
    said = diagnose(analyse(TEXT))
    assert "shape-mismatch" in [diagnostic.code for diagnostic in said]
    assert any(d.code == "internal-error" and "ZeroDivisionError" in d.message for d in said)


@PLANTED
def test_a_bug_raises_in_tests(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        diagnose(analyse(TEXT))
