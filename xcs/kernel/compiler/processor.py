"""The kind of processor that Numba compiles for."""

import zlib

import llvmlite.binding
from numba import config
from numba.core import codegen

# The instructions that it may use.
FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_MODEL = config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
KIND = f"{llvmlite.binding.get_process_triple()}-{_MODEL}-{zlib.crc32(FEATURES.encode()):08x}"
