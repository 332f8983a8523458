"""Caffe networks in prototxt."""
