"""Samsung ONE recipes: the text from which tflchef and circlechef cook models."""
