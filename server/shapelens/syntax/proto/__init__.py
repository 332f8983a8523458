"""The protobuf text format: schemas, a tolerant parser, decoding, edits and layout."""
