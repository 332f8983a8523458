"""TensorFlow graphs in protobuf text: GraphDef, MetaGraphDef and SavedModel."""
