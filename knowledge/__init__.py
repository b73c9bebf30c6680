"""Sources, readers, passages, the index and search. Knows no agent."""

import os

# ONNX Runtime, which runs the search models and OCR, would report its use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Its threads would spin between the small products of a search, and take a core from the models.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
