"""Which processor trains the models, and what to do when an NVIDIA card lies idle."""

import ctypes
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib import metadata
from typing import Literal

from ..common.errors import InputError
from ..io.storage import module_process

DeviceChoice = Literal["auto", "cpu", "cuda"]
# A full card fails in whichever library first asks it for memory, and most raise a plain RuntimeError.
_GPU_LIBRARIES = re.compile(r"(?i)\b(cuda|cublas|cusparse|cusolver|cudnn|curand|nvrtc|nvidia)")


class NoGpuError(InputError):
    """A GPU was asked for, and none can be used just now."""


@dataclass(frozen=True)
class Device:
    """`count` is the number of GPUs, and `shares` how many fits may use one at a time."""

    kind: Literal["cpu", "cuda"]
    name: str
    advice: str = ""
    count: int = 0
    shares: int = 1


def find_device(choice: DeviceChoice = "auto") -> Device:
    """A CUDA GPU if this torch can compute on one, else the CPU. It may import torch."""
    if choice == "cpu" or (choice == "auto" and "torch" not in sys.modules and _plainly_no_gpu()):
        return Device("cpu", "CPU")
    import torch

    if torch.cuda.is_available():
        try:
            # A build that lacks this card's architecture fails only at its first kernel.
            torch.ones(1, device="cuda").add(1).item()
            return Device("cuda", f"GPU ({torch.cuda.get_device_name()})", count=torch.cuda.device_count())
        except RuntimeError:
            cause = "does not support this card, or the card has no free memory"
    elif torch.version.cuda is None:
        cause = "was built without CUDA"
    else:
        cause = f"needs a driver for CUDA {torch.version.cuda}, and sees none or sees no card"
    advice = ""
    if card := _nvidia_card():
        advice = (
            f"This machine has an {card}, but PyTorch {torch.__version__} {cause}. To use the card, update "
            "its driver, pick the matching CUDA build of this same release at "
            "https://pytorch.org/get-started/locally/, install it with "
            f'"{sys.executable}" -m pip install --force-reinstall, and restart Subtyper.'
        )
    if choice == "cuda":
        raise NoGpuError(f"No CUDA GPU can be used. {advice}".strip())
    return Device("cpu", "CPU", advice)


def on_gpu_or_cpu[T](work: Callable[[DeviceChoice], T]) -> T:
    """`work("cuda")` or, if the card is full or fails, `work("cpu")`."""
    import torch

    try:
        return work("cuda")
    except (RuntimeError, NoGpuError) as error:
        of_gpu = isinstance(error, torch.OutOfMemoryError | torch.AcceleratorError | NoGpuError)
        if not (of_gpu or _GPU_LIBRARIES.search(str(error))):
            raise
        cause = str(error).partition("\n")[0]
        print(f"The GPU failed ({cause}), so the CPU takes this fit.", file=sys.stderr, flush=True)
    with suppress(RuntimeError):  # After some failures, every further call to the card fails too.
        torch.cuda.empty_cache()
    return work("cpu")


def probe_device() -> Device:
    """As `find_device`, but in another process, so that this one holds neither torch nor GPU memory."""
    if _plainly_no_gpu():
        return Device("cpu", "CPU")
    probe = subprocess.run(**module_process("core.models.device"), capture_output=True, check=False)
    if probe.returncode:
        raise InputError("PyTorch does not load, so nothing can be trained. Reinstall it.")
    return Device(**json.loads(probe.stdout))


def _plainly_no_gpu() -> bool:
    """Whether that is clear without loading torch, because there is no NVIDIA driver."""
    if shutil.which("nvidia-smi"):
        return False
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return not any("rocm" in package.version for package in metadata.distributions(name="torch"))
    return False


def _nvidia_card() -> str:
    if not (program := shutil.which("nvidia-smi")):
        return ""
    query = [program, "--query-gpu=name", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    names = answer.stdout.splitlines() if answer.returncode == 0 else []
    return "NVIDIA " + (names[0].removeprefix("NVIDIA ") if names else "driver installed")


if __name__ == "__main__":
    print(json.dumps(asdict(find_device())))
