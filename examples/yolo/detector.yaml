# A small detector with outputs at strides 8 and 16.
nc: 3
scales: # [depth, width, max_channels]
  n: [0.5, 0.25, 512]
  s: [0.5, 0.5, 512]
  l: [1.0, 1.0, 384]

backbone:
  - [-1, 1, Conv, [64, 3, 2]] # 0
  - [-1, 1, Conv, [128, 3, 2]] # 1
  - [-1, 1, Conv, [256, 3, 2]] # 2
  - [-1, 4, C2f, [256, True]] # 3 stride 8
  - [-1, 1, Conv, [512, 3, 2]] # 4
  - [-1, 1, SPPF, [512, 5]] # 5 stride 16

head:
  - [-1, 1, nn.Upsample, [None, 2, nearest]] # 6
  - [[-1, 3], 1, Concat, [1]] # 7
  - [-1, 2, C2f, [256]] # 8
  - [-1, 1, Conv, [256, 3, 2]] # 9
  - [[-1, 5], 1, Concat, [1]] # 10
  - [-1, 2, C2f, [512]] # 11
  - [[8, 11], 1, Detect, [nc]] # 12
