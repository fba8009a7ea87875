import os
import socket

import pytest
from recordings import make_stimuli, trial, write_recording

from gazerig.analysis import analyze
from gazerig.analysis.pipeline import parallel
from gazerig.session import GazerigError


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    stimuli = make_stimuli(folder / "set", masks=True)
    for n in range(4):
        looks = [(200 + 20 * n, 200), (400, 300 - 15 * n)]
        trials = [trial("a.png", looks), trial("b.png", looks[:1])]
        write_recording(folder / "data", f"P{n}", trials, stimuli=stimuli)
    analyze(folder / "data", folder / "one core", jobs=1)
    return folder


def contents(out):
    files = (it for it in out.rglob("*.*") if ".cache" not in it.parts and it.suffix != ".json")
    return {path.relative_to(out): path.read_bytes() for path in files}


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning:distributed")
def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(study):
    distributed = pytest.importorskip("distributed")

    class DieOnce(distributed.WorkerPlugin):
        """The first worker to begin a task ends without a word, as in a power cut."""

        def transition(self, key, start, finish, **details):
            if finish == "executing":
                try:
                    (study / "died").touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        client.register_plugin(DieOnce())
        analyze(study / "data", study / "cluster", scheduler=cluster.scheduler_address)
    assert (study / "died").exists()
    assert contents(study / "cluster") == contents(study / "one core")


def test_a_scheduler_that_is_not_there_is_one_message(study, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_S", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(GazerigError, match="Cannot reach a Dask scheduler"):
            analyze(study / "data", study / "none", scheduler=address)
    assert not (study / "none").exists()


@pytest.mark.parametrize(
    ("task_bytes", "total_s", "elsewhere"), [(1, 0.1, False), (1, 100, True), (10**9, 100, False)]
)
def test_only_long_work_that_fits_in_memory_gets_processes(task_bytes, total_s, elsewhere):
    found = parallel.Workers(2).map(os.getpid, [()] * 9, task_bytes=task_bytes, total_s=total_s)
    assert [pid != os.getpid() for pid in found] == [elsewhere] * 9
