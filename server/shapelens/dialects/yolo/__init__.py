"""The model files of Ultralytics YOLO, of yolov5, and of their forks."""
