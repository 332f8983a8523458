"""The model files of Ultralytics and yolov5: YAML, cut into settings and rows."""
