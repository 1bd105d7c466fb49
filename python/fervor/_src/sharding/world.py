"""The job that this process is a rank of: joining it, sharing a host, and ending together."""

from __future__ import annotations

import atexit
import contextlib
import functools
import hashlib
import math
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from fervor._src.ops.random import get_rng_state, set_rng_state

_SIZE_VARIABLES = "OMPI_COMM_WORLD_SIZE", "PMI_SIZE"
# What a rank starts inherits the launcher's variables, but is no rank.
_OWNER_VARIABLE = "FERVOR_RANK_PID"


class World:
    rank, size = 0, 1
    mpi: Any = None
    communicator: Any = None
    has_meshes = False
    """Until there is a mesh, nothing needs to look for shardings."""
    is_data_parallel = False
    exit_request: SystemExit | None = None


world = World()


def signature(*description: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(description).encode()).digest()[:7])


def _agrees(*description: object) -> bool:
    """The same handshake as `agrees` in exchange.mojo, so that either can meet the other."""
    own, most = signature(*description), np.empty(4, np.int64)
    words = np.array([own, -own, 0, 0], np.int64)
    world.communicator.Allreduce(
        [words, world.mpi.INT64_T], [most, world.mpi.INT64_T], world.mpi.MAX
    )
    return bool(most[0] == -most[1])


def meet(action: str, *details: object) -> None:
    """Waits for every rank, and checks that all have come for the same thing."""
    if world.size > 1 and not _agrees(action, *details):
        raise RuntimeError(
            f"the ranks disagree: this one is in {action}, while another is in a different "
            "collective or has ended"
        )


@functools.cache
def group(grid: tuple[int, ...], axes: tuple[int, ...]) -> Any:
    """The ranks whose places in a grid differ from this one's only along these axes."""
    if axes == tuple(range(len(grid))):
        return world.communicator
    meet("a collective over a mesh", grid, axes)
    place = np.unravel_index(world.rank, grid)
    first = np.ravel_multi_index([0 if i in axes else n for i, n in enumerate(place)], grid)
    order = np.ravel_multi_index([place[i] for i in axes], [grid[i] for i in axes])
    return world.communicator.Split(int(first), int(order))


def _is_running() -> bool:
    return os.environ.get(_OWNER_VARIABLE) == str(os.getpid()) and not world.mpi.Is_finalized()


def _abort(reason: str, status: int = 1) -> None:
    with contextlib.suppress(OSError, ValueError):
        print(f"fervor: rank {world.rank} {reason}, so the job ends", file=sys.stderr, flush=True)
        sys.stdout.flush()
    world.mpi.COMM_WORLD.Abort(status)


def _failing_status(request: SystemExit | None) -> int:
    """That of a `sys.exit` which nothing caught: the outermost frame ended where it passed."""
    if request is None or not request.code:
        return 0
    # Python 3.11 attaches the traceback only when the exception reaches a handler.
    passed = request.__traceback__
    if passed and (passed.tb_frame.f_back or passed.tb_frame.f_lasti != passed.tb_lasti):
        return 0
    return request.code % 256 if isinstance(request.code, int) else 1


def _leave() -> None:
    if not _is_running():
        return
    if status := _failing_status(world.exit_request):
        _abort(f"has exited with status {status}", status)
    if not _agrees("exit"):
        _abort("has left while other ranks wait in a collective")


def _end_job_on_failure() -> None:
    report = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
        try:
            report(kind, error, traceback)
        finally:
            if _is_running():
                _abort(f"failed with {kind.__name__}: {error}")

    @functools.wraps(sys.exit)
    def exit(status: Any = None, /) -> NoReturn:
        # Python tells no exit handler the status.
        world.exit_request = SystemExit(status)
        raise world.exit_request

    sys.excepthook, sys.exit = hook, exit
    atexit.register(_leave)


def _undo_default_binding() -> None:
    """Unless it is told how to place them, Open MPI confines each of two ranks to one core."""
    prefixes = "OMPI_MCA_hwloc_", "OMPI_MCA_rmaps_", "OMPI_MCA_orte_rankfile"
    choices = [name for name in os.environ if name.startswith(prefixes)]
    is_default = all(name.endswith("oversubscribe") for name in choices)
    if is_default and "OMPI_MCA_orte_bound_at_launch" in os.environ and world.size <= 2:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, os.sched_getaffinity(os.getppid()))


def _core_quota() -> float:
    """What a container allows all its processes together."""
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return int(quota) / int(period)
    except (OSError, ValueError):
        return math.inf


def _share_cores() -> None:
    """Each core counts for the ranks that may run on it, in equal parts."""
    _undo_default_binding()
    host = world.communicator.Split_type(world.mpi.COMM_TYPE_SHARED)
    own = os.sched_getaffinity(0)
    masks = host.allgather(own)
    host.Free()
    if not os.environ.get("FERVOR_NUM_THREADS") and len(masks) > 1:
        share = sum(1 / sum(core in mask for mask in masks) for core in own)
        share = min(share, _core_quota() / len(masks))
        os.environ["FERVOR_NUM_THREADS"] = str(max(1, int(share + 1e-6)))


def join() -> None:
    """Starts MPI, if a launcher started this process as one of several."""
    launched = next((int(n) for name in _SIZE_VARIABLES if (n := os.environ.get(name))), 1)
    if launched < 2 or os.environ.setdefault(_OWNER_VARIABLE, str(os.getpid())) != str(os.getpid()):
        return
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise ImportError(
            f"this process is one of {launched} that an MPI launcher started, which needs mpi4py: "
            f"install `fervor[mpi]` ({error})"
        ) from error
    if MPI.COMM_WORLD.Get_size() != launched:
        raise ImportError(
            f"the launcher started {launched} ranks, but mpi4py sees {MPI.COMM_WORLD.Get_size()}: "
            "it uses another MPI than the launcher's"
        )
    world.mpi, world.communicator = MPI, MPI.COMM_WORLD.Dup()
    world.communicator.Set_errhandler(MPI.ERRORS_ARE_FATAL)
    world.rank, world.size = world.communicator.Get_rank(), launched
    _end_job_on_failure()
    _share_cores()
    # A random tensor that is not sharded must be the same on every rank.
    set_rng_state(world.communicator.bcast(get_rng_state()))
