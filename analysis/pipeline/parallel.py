"""Run the same tasks on this machine's cores or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from gazerig.analysis.pipeline.manifest import code_fingerprint
from gazerig.session.errors import GazerigError

Result = TypeVar("Result")

MEMORY_BYTES = 1_200_000_000
"""What the tasks that run at once on this machine may hold between them."""
CONNECT_S = 15
_PROCESS_BYTES = 200_000_000
# A process takes over a second to import the libraries; threads start at once but share the GIL.
_PROCESS_WORTH_S = 2.5


@dataclass(frozen=True)
class Workers:
    """Where tasks run: on `cluster` if there is one, else on `count` local threads or processes."""

    count: int
    cluster: Executor | None = None

    def map(
        self,
        function: Callable[..., Result],
        tasks: Iterable[tuple[Any, ...]],
        *,
        task_bytes: int,
        total_s: float,
    ) -> Iterator[Result]:
        """Yield `function(*task)` in order, with only a few results waiting at any time.

        `task_bytes` is the memory of the largest task, and `total_s` a rough guess at the time
        for which all of them together hold the GIL. They choose the workers, never the results.
        """
        threads = max(1, min(self.count, MEMORY_BYTES // task_bytes))
        processes = min(self.count, MEMORY_BYTES // (task_bytes + _PROCESS_BYTES))
        with ExitStack() as stack:
            if self.cluster is not None:
                executor, count = self.cluster, self.count
            elif processes > 1 and total_s - total_s / processes > _PROCESS_WORTH_S:
                # Unlike multiprocessing's, loky's workers do not run the caller's script again.
                from joblib.externals.loky import ProcessPoolExecutor

                one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
                executor = stack.enter_context(ProcessPoolExecutor(processes, env=one_thread))
                count = processes
            else:
                executor, count = stack.enter_context(ThreadPoolExecutor(threads)), threads
            running: deque[Future[Result]] = deque()
            stack.callback(lambda: [future.cancel() for future in running])
            for task in tasks:
                running.append(executor.submit(function, *task))
                if len(running) > 2 * count:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


@contextmanager
def open_workers(*, jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """`jobs` local workers (default: every core), or the Dask cluster at `scheduler`."""
    from threadpoolctl import threadpool_limits

    if jobs is not None and jobs < 1:
        raise GazerigError(f"--jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    # The tasks fill the cores, so BLAS threads on top of them would only get in each other's way.
    with threadpool_limits(1):
        if scheduler is None:
            from joblib import cpu_count

            yield Workers(jobs or cpu_count())
        else:
            with _cluster(scheduler) as workers:
                yield workers


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise GazerigError(
            "--scheduler needs Dask. In gazerig's folder, run: python bootstrap.py install cluster"
        ) from None
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GazerigError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Check the address."
        ) from None
    with client:
        remedy = "Start workers that have this same version of gazerig installed."
        try:
            client.wait_for_workers(1, timeout=4 * CONNECT_S)
            theirs = set(client.run(code_fingerprint).values())
        except (TimeoutError, ImportError) as error:
            raise GazerigError(f"No usable worker at {address} ({error}). {remedy}") from None
        if theirs != {code_fingerprint()}:
            raise GazerigError(f"Workers at {address} run other code than this machine. {remedy}")
        try:
            yield Workers(sum(client.nthreads().values()), client.get_executor(pure=False))
        except KilledWorker as error:
            raise GazerigError(
                f"Several workers at {address} died on one task. Give them more memory. ({error})"
            ) from None
