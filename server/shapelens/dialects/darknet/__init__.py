"""Darknet's .cfg files, as AlexeyAB/darknet reads them."""
