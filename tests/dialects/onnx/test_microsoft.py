import pytest

from tests.dialects.onnx.support import assert_gives, inferred, model, node

X, SCALED = "[b, s, 8]", ["[]", "uint8[]"]
TWO, GROUPED = {"num_heads": 2}, {"num_heads": 4, "kv_num_heads": 2}
BITS = {"K": 40, "N": 6, "block_size": 16}
TABLES = ["int32[b, s]", None, "[99, 8]", "[64, 8]", None]
NEW_TOKENS = ["[1, 3, 32]", "[1, 3, 16]", "[1, 3, 16]"]
POOL = {"kernel_shape": [2, 2], "strides": [2, 2]}

CASES = [
    ("Attention", [X, "[8, 24]"], TWO, "[b, s, 8]; [2, b, 2, s, 4]"),
    ("Attention", [X, "[8, 28]"], {**TWO, "qkv_hidden_sizes": [8, 8, 12]}, "[b, s, 12]"),
    ("Attention", [X, "[8, 28]"], {**TWO, "qkv_hidden_sizes": [8, 12, 8]}, "invalid-attribute"),
    ("Attention", [X, "[8, 24]"], {"num_heads": 3}, "shape-mismatch"),
    ("Attention", [X, "[8, 24]", "[8]"], TWO, "shape-mismatch"),
    ("Attention", [X, "[8, 24]", "[24]", None, "[2, b, 2, p, 5]"], TWO, "shape-mismatch"),
    ("Attention", ["[2, 3, 8]", "[8, 24]", "[24]", "int32[2, 4]"], TWO, "shape-mismatch"),
    ("MultiHeadAttention", [X, "[b, t, 8]", "[b, t, 12]"], TWO, "[b, s, 12]; [b, 2, t, 4]; [b, 2, t, 6]; [b, 2, s, t]"),
    ("MultiHeadAttention", [X, "[b, 2, t, 4]", "[b, 2, t, 4]"], TWO, "[b, s, 8]; [b, 2, t, 4]"),
    ("MultiHeadAttention", ["[b, s, 2, 3, 4]"], TWO, "[b, s, 8]"),
    ("MultiHeadAttention", [X, "[b, t, 6]", "[b, t, 8]"], TWO, "shape-mismatch"),
    ("GroupQueryAttention", ["[b, s, 32]"], GROUPED, "[b, s, 16]"),
    ("GroupQueryAttention", [*NEW_TOKENS, *["[1, 2, 4, 8]"] * 2, None, 7], GROUPED, "[1, 3, 32]; [1, 2, 7, 8]"),
    ("GroupQueryAttention", [*NEW_TOKENS, *["[1, 2, 64, 8]"] * 2, None, 7], GROUPED, "[1, 3, 32]; [1, 2, 64, 8]"),
    ("GroupQueryAttention", [*NEW_TOKENS, *["[1, 4, 4, 8]"] * 2], GROUPED, "shape-mismatch"),
    ("GroupQueryAttention", NEW_TOKENS, {"num_heads": 4, "kv_num_heads": 3}, "invalid-attribute"),
    ("RotaryEmbedding", [X, "int64[b, s]", "[64, 2]", "[64, 2]"], {}, X),
    ("RotaryEmbedding", [X, "int64[b, s]", "[64, 3]", "[64, 3]"], {}, "shape-mismatch"),
    ("RotaryEmbedding", [X, "int64[b, s]", "[64, 2]", "[32, 2]"], {}, "shape-mismatch"),
    ("SkipLayerNormalization", [X, "[s, 8]", "[8]"], {}, X),
    ("SkipLayerNormalization", [X, X, "[6]"], {}, "shape-mismatch"),
    ("SkipLayerNormalization", ["[2, 3, 8]", "[2, 1, 8]", "[8]"], {}, "shape-mismatch"),
    ("EmbedLayerNormalization", [*TABLES, "[8]", "[8]"], {}, "[b, s, 8]; int32[b]"),
    ("EmbedLayerNormalization", [*TABLES, "[8]", "[6]"], {}, "shape-mismatch"),
    ("BiasGelu", [X, "[1, 8]"], {}, "shape-mismatch"),
    ("FusedConv", ["[1, 2, 5, 5]", "[4, 2, 3, 3]", None, "[1, 4, 5, 5]"], {}, "shape-mismatch"),
    ("FusedMatMul", ["[2, 3]", "[4, 3]"], {"transB": 1}, "[2, 4]"),
    ("FusedMatMul", ["[2, 3]", "[3, 4]"], {"transBatchB": 1}, "rank-mismatch"),
    ("MatMulNBits", ["[b, 40]", "uint8[6, 3, 8]", "[18]"], BITS, "[b, 6]"),
    ("MatMulNBits", ["[b, 40]", "uint8[6, 2, 16]", "[18]"], BITS, "shape-mismatch"),
    ("MatMulNBits", ["[b, 40]", "uint8[6, 3, 8]", "[6, 4]"], BITS, "shape-mismatch"),
    ("MatMulNBits", ["[b, 40]", "uint8[6, 3, 8]", "[18]"], {**BITS, "block_size": 12}, "invalid-attribute"),
    ("DynamicQuantizeMatMul", [X, "uint8[8, 5]", "[]", None, "[6]"], {}, "shape-mismatch"),
    ("QGemm", ["uint8[2, 3]", *SCALED, "uint8[3, 5]", *SCALED, "int32[4]"], {}, "shape-mismatch"),
    ("GatherBlockQuantized", ["uint8[99, 16]", "int64[b, s]", "[99, 2]"], {}, "[b, s, 32]"),
    ("GatherBlockQuantized", ["int4[99, 16]", "int64[b, s]", "float16[99, 1]"], {}, "float16[b, s, 16]"),
    ("DynamicQuantizeLSTM", ["[t, b, 3]", "uint8[1, 3, 16]", "uint8[1, 4, 16]"], {"hidden_size": 4}, "[t, 1, b, 4]"),
    ("QLinearWhere", ["bool[2, 1]", "uint8[3]", *SCALED, "uint8[1]"], {}, "uint8[2, 3]"),
    ("QLinearAveragePool", ["uint8[1, 4, 6, 8]"], POOL, "uint8[1, 4, 3, 4]"),
    ("QLinearAveragePool", ["uint8[1, 4, 6, 8]"], {**POOL, "channels_last": 1}, "uint8[1, 2, 3, 8]"),
    ("QMoE", [X], {}, X),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    assert_gives(f"com.microsoft.{case[0]}", *case[1:])


def test_a_cache_is_as_long_as_the_mask_or_its_buffer():
    found = inferred(
        model(
            node("Shape", "mask", "length", start=1),
            node("com.microsoft.GroupQueryAttention", "qkv _ _ past past _ length", "y keys", **GROUPED),
            qkv="[b, s, 64]",
            past="[b, 2, past, 8]",
            mask="int64[b, total]",
        )
    )
    assert str(found["keys"]) == "float32[b, 2, max(past, total), 8]"
