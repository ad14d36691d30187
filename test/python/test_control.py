"""Devices, errors, threads, progress and Ctrl-C."""

import io
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import voxcl
from numpy.testing import assert_array_equal


def test_names_of_one_device_give_one_object():
    chosen = voxcl.to_device(np.eye(3)).device
    names = (chosen.info, voxcl.devices().index(chosen.info), chosen.info.type)
    assert all(voxcl.to_device(np.eye(3), name).device is chosen for name in names)
    with pytest.raises(voxcl.DeviceNotFound, match="abacus"):
        voxcl.median(np.eye(3), device="abacus")
    with pytest.raises(TypeError, match="no device"):
        voxcl.Device(1.5)


def test_a_budget_cuts_work_or_refuses_it(pair):
    device = voxcl.Device(max_memory="256K")
    assert_array_equal(voxcl.median(pair[0].T, device=device), voxcl.median(pair[0].T))
    with pytest.raises(MemoryError, match="needs"):
        voxcl.register(*pair, device=device)
    with pytest.raises(ValueError, match="max_memory"):
        voxcl.Device(max_memory="lots")


def test_device_memory_is_freed_with_its_image():
    device = voxcl.Device()
    image = voxcl.to_device(np.ones((50, 50)), device)
    assert device.memory_in_use == 20000
    del image
    assert device.memory_in_use == 0


def test_threads_share_a_device(rng):
    arrays = list(rng.random((16, 21, 23, 25), np.float32))
    with ThreadPoolExecutor(8) as threads:
        assert_array_equal(list(threads.map(voxcl.median, arrays)), list(map(voxcl.median, arrays)))


def test_a_tqdm_bar_fills(scan):
    geometry, stack, keywords = scan
    with pytest.importorskip("tqdm").tqdm(file=io.StringIO()) as bar:
        voxcl.fdk(stack, geometry, progress=bar, **keywords)
        assert bar.n == bar.total == len(geometry)


def test_an_exception_from_progress_ends_the_call(pair):
    with pytest.raises(ZeroDivisionError):
        voxcl.demons(*pair, progress=lambda done, total: 1 / 0)


@pytest.mark.parametrize("work", ["demons", "median"])
def test_ctrl_c_from_another_thread_ends_endless_work(work, pair, rng):
    """That thread runs only if the GIL is free. Neither call would end within the test's limit."""
    large = rng.random((400, 400, 400), np.float32) if work == "median" else None
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        voxcl.demons(*pair, 10**9) if large is None else voxcl.median(large, 19)
    assert voxcl.statistics(np.eye(3)).sum == 3


def test_a_forked_child_gets_an_error_instead_of_hanging():
    script = """if True:
        import os, numpy, voxcl
        solver = voxcl.DemonsSolver(numpy.eye(3), numpy.eye(3))
        if os.fork() == 0:
            for call in (lambda: voxcl.statistics(numpy.eye(3)), solver.step):
                try:
                    call()
                except voxcl.DeviceError as error:
                    print(error, flush=True)
            os._exit(0)
        os.wait()"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.count("spawn") == 2


@pytest.mark.parametrize("work", ["voxcl.median(image)", "voxcl.demons(image, image, 10**9)"])
def test_python_exits_cleanly_while_a_daemon_thread_works(work):
    script = f"""if True:
        import threading, time, numpy, voxcl
        image = numpy.ones((40, 40, 40), "f")
        def loop():
            while True:
                {work}
        threading.Thread(target=loop, daemon=True).start()
        time.sleep(0.5)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_everything_public_has_a_docstring():
    assert [name for name in voxcl.__all__ if not getattr(voxcl, name).__doc__] == []
