"""The streams of PyTorch 2.4 and CuPy 13, as their manuals describe them, on the fake runtime."""

import ctypes
import sys
from contextlib import contextmanager
from types import SimpleNamespace

NON_BLOCKING = 1


def install(library, kernels):
    """Makes `library` importable. Its `sleep(seconds)` launches on its current stream."""

    class Stream:
        def __init__(self, address=None, device=0):
            if not address:  # As PyTorch does for 0, too.
                made = ctypes.c_void_p()
                assert kernels.cudaStreamCreateWithFlags(ctypes.byref(made), NON_BLOCKING) == 0
                address = made.value
            self.become(address)

        def become(self, address):
            self._address = ctypes.c_void_p(address)
            setattr(self, "cuda_stream" if library == "torch" else "ptr", address)
            return self

        def synchronize(self):
            assert kernels.cudaStreamSynchronize(self._address) == 0

        def __enter__(self):
            current.append(self)

        def __exit__(self, *error):
            current.pop()

    class CupyExternalStream(Stream):
        def __init__(self, address, device):
            self.become(address)

    @contextmanager
    def scope(stream):
        with stream:
            yield

    current = [Stream.__new__(Stream).become(0)]
    if library == "torch":
        cuda = SimpleNamespace(
            ExternalStream=Stream,
            current_stream=lambda device=0: current[-1],
            default_stream=lambda device=0: current[0],
            is_initialized=lambda: True,
            stream=scope,
        )
    else:
        cuda = SimpleNamespace(
            ExternalStream=CupyExternalStream, get_current_stream=lambda: current[-1]
        )
    cuda.Stream = Stream

    def sleep(seconds):
        kernels.launch_sleep(current[-1]._address, ctypes.c_double(seconds))

    sys.modules[library] = SimpleNamespace(cuda=cuda, sleep=sleep, current=current)
    return sys.modules[library]
