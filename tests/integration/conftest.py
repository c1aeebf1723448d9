"""Fixtures for the black-box tests, which drive the programs in $TMA1_BUILD_DIR."""

import pytest
from harness import GREPTIME, Machine, new_id


def pytest_configure(config):
    config.addinivalue_line("markers", "builtin: always runs on the built-in store")
    config.addinivalue_line("markers", "greptime: needs the GreptimeDB in TMA1_TEST_GREPTIME")


def pytest_runtest_setup(item):
    if item.get_closest_marker("greptime") and not GREPTIME:
        pytest.skip("TMA1_TEST_GREPTIME does not name a GreptimeDB binary")


@pytest.fixture
def new_machine(request, tmp_path_factory):
    """Makes machines, each with a home of its own, and checks them when the test ends."""
    machines = []
    on_greptime = bool(GREPTIME) and not request.node.get_closest_marker("builtin")

    def make():
        machines.append(Machine(tmp_path_factory.mktemp("machine"), on_greptime))
        return machines[-1]

    yield make
    faults = [fault for machine in machines for fault in machine.close()]
    assert not faults, "\n".join(faults)


@pytest.fixture
def machine(new_machine):
    """A throwaway home with nothing running."""
    return new_machine()


@pytest.fixture
def daemon(machine):
    """A throwaway home whose daemon is ready."""
    return machine.start()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One daemon for a file's tests. Each keeps to ids of its own, and leaves it running."""
    machine = Machine(tmp_path_factory.mktemp("shared"), bool(GREPTIME))
    try:
        yield machine.start()
    finally:
        faults = machine.close()
    assert not faults, "\n".join(faults)


@pytest.fixture
def session():
    return new_id()
