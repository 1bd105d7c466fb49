"""Timing code."""

from .bench import Bench, BenchConfig, Bencher, BenchId, BenchMetric, ThroughputMeasure
from .compiler import clobber_memory, keep
from .report import Batch, Report, Unit
from .timing import run
