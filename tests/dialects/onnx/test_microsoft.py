import pytest

from tests.dialects.onnx.support import assert_gives, inferred, model, node

X = "[b, s, 8]"
TWO, GROUPED = {"num_heads": 2}, {"num_heads": 4, "kv_num_heads": 2}
BITS = {"K": 40, "N": 6, "block_size": 16}
TABLES = ["int32[b, s]", None, "[99, 8]", "[64, 8]", None]
NEW_TOKENS = ["[1, 3, 32]", "[1, 3, 16]", "[1, 3, 16]"]

CASES = [
    ("Attention", [X, "[8, 24]"], TWO, "[b, s, 8]; [2, b, 2, s, 4]"),
    ("Attention", [X, "[8, 28]"], {**TWO, "qkv_hidden_sizes": [8, 8, 12]}, "[b, s, 12]"),
    ("MultiHeadAttention", [X, "[b, t, 8]", "[b, t, 12]"], TWO, "[b, s, 12]; [b, 2, t, 4]; [b, 2, t, 6]; [b, 2, s, t]"),
    ("MultiHeadAttention", [X, "[b, 2, t, 4]", "[b, 2, t, 4]"], TWO, "[b, s, 8]; [b, 2, t, 4]"),
    ("MultiHeadAttention", ["[b, s, 2, 3, 4]"], TWO, "[b, s, 8]"),
    ("GroupQueryAttention", ["[b, s, 32]"], GROUPED, "[b, s, 16]"),
    ("GroupQueryAttention", [*NEW_TOKENS, *["[1, 2, 64, 8]"] * 2, None, 7], GROUPED, "[1, 3, 32]; [1, 2, 64, 8]"),
    ("RotaryEmbedding", [X, "int64[b, s]", "[64, 2]", "[64, 2]"], {}, X),
    ("SkipLayerNormalization", [X, "[s, 8]", "[8]"], {}, X),
    ("EmbedLayerNormalization", [*TABLES, "[8]", "[8]"], {}, "[b, s, 8]; int32[b]"),
    ("MatMulNBits", ["[b, 40]", "uint8[6, 3, 8]", "[18]"], BITS, "[b, 6]"),
    ("GatherBlockQuantized", ["uint8[99, 16]", "int64[b, s]", "[99, 2]"], {}, "[b, s, 32]"),
    ("GatherBlockQuantized", ["int4[99, 16]", "int64[b, s]", "float16[99, 1]"], {}, "float16[b, s, 16]"),
    ("DynamicQuantizeLSTM", ["[t, b, 3]", "uint8[1, 3, 16]", "uint8[1, 4, 16]"], {"hidden_size": 4}, "[t, 1, b, 4]"),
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
