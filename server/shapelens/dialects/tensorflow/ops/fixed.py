"""Operators whose shapes follow a fixed pattern (see patterns.py)."""

from __future__ import annotations

from shapelens.dialects.tensorflow.operation import Op
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.ops.patterns import apply, match
from shapelens.shapes.tensor import Tensor

_TABLE = {
    # Effects, and tensors of which a graph says nothing.
    "->": """
        Abort Assert ControlTrigger NoOp Save SaveSlices Restore RestoreSlice PrintV2 WriteFile MergeV2Checkpoints
        DestroyResourceOp DisableCopyOnRead MakeIterator DeleteIterator TensorArrayCloseV3 ResourceStridedSliceAssign
        QueueEnqueue QueueEnqueueV2 QueueEnqueueMany QueueEnqueueManyV2 QueueClose QueueCloseV2 QueueDequeue
        QueueDequeueMany QueueDequeueUpTo StackPop StackPopV2 StackClose StackCloseV2 InitializeTable InitializeTableV2
        InitializeTableFromTextFile InitializeTableFromTextFileV2 LookupTableImportV2 LookupTableInsertV2
        LookupTableRemoveV2 LookupTableFind PyFunc PyFuncStateless EagerPyFunc ParseTensor GetSessionTensor Recv Send
        _Retval _Recv _Send TPUReplicateMetadata TensorArrayRead TensorArrayReadV2 TensorArrayGather
        TensorArrayGatherV2 ConfigureDistributedTPU
    """,
    "-> []": """
        L2Loss IsVariableInitialized VarIsInitializedOp ScalarSummary HistogramSummary ImageSummary AudioSummary
        AudioSummaryV2 TensorSummary TensorSummaryV2 MergeSummary SummaryWriter Timestamp ToBool StringFormat
        SerializeTensor QueueSizeV2 QueueIsClosedV2 PriorityQueueV2 Iterator IteratorV2 OneShotIterator
        AnonymousIterator AnonymousIteratorV2 AnonymousIteratorV3 IteratorToStringHandle IteratorFromStringHandle
        IteratorFromStringHandleV2 IteratorGetNextAsOptional OptionalFromValue OptionalNone OptionalHasValue
        LookupTableSize LookupTableSizeV2 MutableDenseHashTableV2 MutexV2 MutexLock TensorListLength TensorArraySizeV3
        TensorArraySizeV2 TensorArraySize TensorArraySplitV3 TensorArrayWriteV2 TensorArrayWrite TensorArrayScatterV2
        TensorArrayScatter TFRecordReaderV2 TextLineReaderV2 WholeFileReaderV2 IdentityReaderV2
        FixedLengthRecordReaderV2 ReaderRead ReaderReadV2 GetSessionHandle GetSessionHandleV2 TPUCompilationResult
        StatelessRandomGetAlg DummyMemoryCache DummySeedGenerator DummyIterationCounter ResourceCountUpTo
        DatasetCardinality QueueSize TensorArraySplit TensorArraySplitV2 TensorArrayUnpack AddSparseToTensorsMap
    """,
    "-> [2]": """
        FIFOQueue PaddingFIFOQueue RandomShuffleQueue PriorityQueue HashTable MutableHashTable TFRecordReader
        TextLineReader WholeFileReader IdentityReader FixedLengthRecordReader TensorArrayV2 TensorArrayGradV2 StackV2
    """,
    "-> [?]": """
        MatchingFiles ReaderReadUpTo ReaderReadUpToV2 Bincount NonMaxSuppressionWithOverlaps AddManySparseToTensorsMap
        ComputeAccidentalHits RaggedRange UnicodeDecode UnicodeEncode StringNGrams SparseSliceGrad
    """,
    "[] -> []": "LoopCond CountUpTo ReadFile ShardedFilename ShardedFilespec",
    "[] [?] [?] _ ->": "SaveV2",
    "_ [*] -> [*]": "StackPush StackPushV2 TridiagonalSolve",
    "[*] _ -> [*]": "Reverse",
    "[*] _ -> [*,?]": "DecodeRaw DecodePaddedRaw",
    "[*] -> [*]": "Copy CopyHost DebugIdentity DebugIdentityV2 DebugIdentityV3",
    "-> [3]": "RngReadAndSkip SerializeSparse",
    "-> [?,3]": "SerializeManySparse",
    "[2] -> [1] [2] []": "StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg",
    "[b,?] [b,n] -> [b,n]": "LowerBound UpperBound",
    "[*,?] _ -> [*]": "NthElement",
    # Layers.
    "[b,?] [b] [] -> [b]": "InTopK InTopKV2",
    "[b,c] [b] -> [b] [b,c]": "SparseSoftmaxCrossEntropyWithLogits",
    "[t,b,c] [n,?] [n] [b] -> [b] [t,b,c]": "CTCLoss CTCLossV2",
    "[?,b,?] [b] -> [?,2] [?] [2] [b,1]": "CTCGreedyDecoder",
    "[b,h,w,c] -> [b,h,w,c]": "LRN LRNGrad",
    "[b,h,w,c] [c] -> [b,h,w,c]": "BatchNormWithGlobalNormalization",
    "[*] [] -> [*]": "FakeQuantWithMinMaxVars",
    "[*,c] [c] -> [*,c]": "FakeQuantWithMinMaxVarsPerChannel",
    "[*,c] [*,c] [c] -> [*,c] [c]": "FakeQuantWithMinMaxVarsPerChannelGradient",
    "_ [*] _ -> [*]": "MaxPoolGradGrad MaxPoolGradGradV2 MaxPool3DGradGrad",
    "[*] [*] [] -> [*] []": "FakeQuantWithMinMaxVarsGradient",
    "_ [b,h,w,c] _ -> [b,h,w,c]": "ResizeBilinearGrad ResizeBicubicGrad ScaleAndTranslateGrad Conv2DBackpropFilterV2",
    "_ [h,w,c] _ -> [h,w,c]": "Dilation2DBackpropFilter",
    "_ _ [n,4] _ -> [n,4]": "CropAndResizeGradBoxes",
    # Images and sound.
    "[*,3] -> [*,3]": "RGBToHSV HSVToRGB",
    "[*,h,w,c] _ -> [*,h,w,c]": "AdjustContrast AdjustContrastv2 AdjustHue AdjustSaturation",
    "[b,h,w,c] [b,?,4] _ -> [b,h,w,c]": "DrawBoundingBoxes DrawBoundingBoxesV2",
    "[?,?,?] _ -> []": "EncodeJpeg EncodeJpegVariableQuality",
    "[*,?,?,?] -> [*]": "EncodePng",
    "[] -> [?,?,?,3]": "DecodeGif",
    "[] -> [3]": "ExtractJpegShape",
    "[3] [?,?,4] _ -> [3] [3] [1,1,4]": """
        SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 StatelessSampleDistortedBoundingBox
    """,
    "[?,?] [] -> []": "EncodeWav",
    "[*,n] -> [*,n]": "FFT IFFT",
    "[*,m,n] _ -> [*,m,n]": "FFT2D IFFT2D MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3",
    "[*,l,m,n] -> [*,l,m,n]": "FFT3D IFFT3D",
    # Matrices.
    "[*,n] -> [*,n,n]": "MatrixDiag",
    "[*,n,n] -> [*,n,n]": "Cholesky CholeskyGrad MatrixInverse MatrixExponential MatrixLogarithm MatrixSquareRoot",
    "[*,n,n] -> [*]": "MatrixDeterminant LogMatrixDeterminant",
    "[*,n,n] -> [*,n,n] [*,n]": "Lu",
    "[*,n,n] [*,n,k] -> [*,n,k]": "MatrixSolve",
    "[*,m,n] [*,m,k] _ -> [*,n,k]": "MatrixSolveLs",
    # Sparse tensors, as indices, values and a dense shape.
    "[n,r] [n] [?] -> [n,r] [n]": "SparseReorder",
    "[n,r] [n] [r] [] -> [?,r] [?] [?] [n]": "SparseFillEmptyRows",
    "[n,?] [?] [?] _ -> [n]": "SparseDenseCwiseAdd SparseDenseCwiseMul SparseDenseCwiseDiv",
    "[?,?] [n] [?] -> [n]": "SparseSoftmax",
    "[?,?] [?] [r] _ -> [?,r] [?] [r]": "SparseAdd SparseSlice",
    "_ _ _ [*] -> [*]": "SparseTensorDenseAdd",
    "[?] [] -> [?,2] [?] [2]": "StringSplit StringSplitV2",
    "-> [?,2] [?] [2]": "SparseCross SparseCrossV2 SparseCrossHashed",
    "-> [?,?] [?] [?]": """
        SparseConcat DeserializeSparse DeserializeManySparse TakeManySparseFromTensorsMap DenseToDenseSetOperation
        DenseToSparseSetOperation SparseToSparseSetOperation SparseReduceSumSparse SparseReduceMaxSparse
        RaggedTensorToSparse
    """,
    "[?,r] _ -> [?,r] [?]": "SparseSparseMaximum SparseSparseMinimum",
    "_ [m,?] [n,?] _ -> [m] [n]": "SparseAddGrad",
    "[n] [?] -> [n] []": "SparseFillEmptyRowsGrad",
}
_PATTERNS = {name: pattern for pattern, names in _TABLE.items() for name in names.split()}
# All that the import asks of these inputs. The rest of the pattern is left to the kernel.
_AT_IMPORT = {
    "_": """
        CropAndResizeGradBoxes Dilation2DBackpropFilter DrawBoundingBoxesV2 ResizeBicubicGrad ResizeBilinearGrad
        ScaleAndTranslateGrad SparseSlice
    """,
    "[*,n,n] _": "CholeskyGrad",
    "[?,?,?,?] [?,?,4]": "DrawBoundingBoxes",
    "[b,?] [b] _": "InTopKV2",
    "[?,?]": "LowerBound UpperBound",
    "_ _ [?] _": "SparseAdd",
    "[?,?] _": "SparseDenseCwiseAdd SparseDenseCwiseMul SparseDenseCwiseDiv",
    "[?,?] [?] [?]": "SparseReorder",
}
_IMPORT_PATTERNS = {name: pattern for pattern, names in _AT_IMPORT.items() for name in names.split()}


@rule(*_PATTERNS)
def fixed(op: Op) -> list[Tensor]:
    if op.name not in _IMPORT_PATTERNS:
        return apply(op, _PATTERNS[op.name])
    match(op, _IMPORT_PATTERNS[op.name])
    with op.at_run():
        return apply(op, _PATTERNS[op.name])
    return []
