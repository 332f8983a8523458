"""Text operators, and the domain ai.onnx.ml."""

from __future__ import annotations

from collections.abc import Callable

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.model import Stored
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.types import map_of, sequence_of
from shapelens.graph.arguments import Rule
from shapelens.shapes.dims import Dim
from shapelens.shapes.tensor import Tensor


def _ml(*names: str) -> Callable[[Rule[Op]], Rule[Op]]:
    return rule(*(f"ai.onnx.ml.{name}" for name in names))


@rule("StringNormalizer")
def string_normalizer(op: Op) -> Tensor:
    x = op.ranked(0, min=1, max=2)
    return x.with_shape(x.shape and (*x.shape[:-1], op.open_size())) if op.length("stopwords") else x.plain()


@rule("StringSplit")
def string_split(op: Op) -> list[Tensor]:
    x = op[0]
    return [x.with_shape(None if x.shape is None else (*x.shape, op.open_size())), x.plain()]


@rule("TfIdfVectorizer")
def tf_idf(op: Op) -> Tensor:
    x = op.ranked(0, min=1, max=2)
    return x.with_shape(x.shape and (*x.shape[:-1], max(0, *op.integers("ngram_indexes"), 0) + 1))


@_ml("Binarizer", "Imputer", "Normalizer", "Scaler")
def same(op: Op) -> Tensor:
    return op[0].plain()


@_ml("ArrayFeatureExtractor")
def array_feature_extractor(op: Op) -> Tensor:
    x = op[0]
    if x.rank == 1:
        op.context.remark("For a vector, onnx infers a vector, but onnxruntime gives one row.")
        return Tensor()
    return x.with_shape(x.shape and (*x.shape[:-1], op[1].size))


@_ml("CategoryMapper", "LabelEncoder")
def relabel(op: Op) -> Tensor:
    x, table = op[0], op.value("values_tensor")
    if isinstance(table, Stored):
        return x.with_dtype(table.tensor.dtype)
    if op.version == 1:
        return x.with_dtype({"string": "int64", "int64": "string"}.get(x.dtype or ""))
    kinds = {"values_strings": "string", "values_int64s": "int64", "values_floats": "float32"}
    return x.with_dtype(next((dtype for name, dtype in kinds.items() if op.length(name)), None))


@_ml("OneHotEncoder")
def one_hot_encoder(op: Op) -> Tensor:
    shape = op[0].shape
    return Tensor(None, None if shape is None else (*shape, op.length("cats_int64s") or op.length("cats_strings")))


def _rows(op: Op) -> Dim:
    """A vector is one sample."""
    return 1 if op[0].rank == 1 else op[0].dim(0)


@_ml("FeatureVectorizer")
def feature_vectorizer(op: Op) -> Tensor:
    return Tensor(None, (_rows(op), max(sum(op.integers("inputdimensions")), 0) or None))


@_ml("DictVectorizer")
def dict_vectorizer(op: Op) -> Tensor:
    dtype = op[0].inner[-1].dtype if op[0].inner else None
    return Tensor(dtype, (1, op.length("int64_vocabulary") or op.length("string_vocabulary")))


@_ml("CastMap")
def cast_map(op: Op) -> Tensor:
    target = op.choice("cast_to", "TO_FLOAT", "TO_STRING", "TO_INT64")
    width = op.integer("max_map", 1, least=1) if op.text("map_form") == "SPARSE" else None
    return Tensor({"TO_FLOAT": "float32", "TO_STRING": "string", "TO_INT64": "int64"}[target], (1, width))


def _labels(op: Op) -> tuple[str, int]:
    """The type and the number of a classifier's labels."""
    count = op.length("classlabels_strings")
    return ("string", count) if count else ("int64", op.length("classlabels_ints") or op.length("classlabels_int64s"))


@_ml("LinearClassifier", "SVMClassifier", "TreeEnsembleClassifier")
def classifier(op: Op) -> list[Tensor]:
    dtype, count = _labels(op)
    # Without probabilities, a support vector machine scores pairs of classes.
    by_class = not op.name.endswith("SVMClassifier") or op.length("prob_a")
    return [Tensor(dtype, (_rows(op),)), Tensor(None, (_rows(op), count if by_class and count > 1 else None))]


@_ml("LinearRegressor", "SVMRegressor", "TreeEnsemble", "TreeEnsembleRegressor")
def regressor(op: Op) -> Tensor:
    targets = op.integer("n_targets") if "Tree" in op.name else op.integer("targets", 1)
    return Tensor(None, (_rows(op), targets if targets > 0 else None))


@_ml("ZipMap")
def zip_map(op: Op) -> Tensor:
    return sequence_of(map_of(_labels(op)[0], Tensor("float32")))
