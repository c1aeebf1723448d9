"""Nothing connects anywhere but to tma1's own ports and to what the user configured."""

import json
import subprocess
import sys

import pytest
from harness import free_port, tour, traces, wait_until
from harness.knowledge import Session, repository

# Loaded into every process. The C library's resolver calls none of the first three, so look-ups
# are recorded by name.
RECORDER = r"""
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static void note(const char *what, const char *host, int port)
{
    int fd = open(RECORD, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    dprintf(fd, "%d %s %s %d\n", getpid(), what, host, port);
    close(fd);
}

static void note_address(const struct sockaddr *address)
{
    char host[INET6_ADDRSTRLEN];
    const struct sockaddr_in *four = (const void *)address;
    const struct sockaddr_in6 *six = (const void *)address;
    if (address && address->sa_family == AF_INET)
        note("to", inet_ntop(AF_INET, &four->sin_addr, host, sizeof(host)), ntohs(four->sin_port));
    if (address && address->sa_family == AF_INET6)
        note("to", inet_ntop(AF_INET6, &six->sin6_addr, host, sizeof(host)), ntohs(six->sin6_port));
}

__attribute__((constructor)) static void note_start(void)
{
    note("start", "-", 0);
}

int connect(int fd, const struct sockaddr *address, socklen_t size)
{
    note_address(address);
    return NEXT(connect)(fd, address, size);
}

ssize_t sendto(int fd, const void *bytes, size_t len, int flags, const struct sockaddr *address,
               socklen_t size)
{
    note_address(address);
    return NEXT(sendto)(fd, bytes, len, flags, address, size);
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    note_address(message->msg_name);
    return NEXT(sendmsg)(fd, message, flags);
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **found)
{
    note("name", name ? name : "localhost", 0);
    return NEXT(getaddrinfo)(name, service, hints, found);
}
"""


def record_connections(machine):
    """Returns a function that gives the (pid, kind, host, port) recorded so far."""
    record, library = machine.root / "connections", machine.root / "recorder.so"
    flags = ["-shared", "-fPIC", f'-DRECORD="{record}"', "-o", library]
    subprocess.run(["cc", "-x", "c", "-", *flags, "-ldl"], input=RECORDER.encode(), check=True)
    machine.env["LD_PRELOAD"] = str(library)
    machine.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
    return lambda: [tuple(line.split()) for line in record.read_text().splitlines()]


def reached(records):
    return {(host, int(port)) for _, kind, host, port in records if kind == "to"}


@pytest.mark.builtin
@pytest.mark.skipif(sys.platform != "linux", reason="the recorder needs LD_PRELOAD")
def test_a_whole_tour_stays_on_its_own_ports(machine):
    agent = Session(machine, repository(machine, {"a.c": "a\n"}).path)
    recorded = record_connections(machine)
    machine.env["TMA1_LLM_API_KEY"] = "made-up-key-0123456789"
    machine.env["TMA1_LLM_BASE_URL"] = f"http://127.0.0.1:{free_port()}"
    machine.start()
    agent.remember("style")
    traces.work(agent, "text")
    hook = {"session_id": agent.session, "hook_event_name": "Stop"}
    machine.run(program="tma1-hook", stdin=json.dumps(hook))
    tour.run_commands(agent)
    tour.read_routes(agent)
    watched = {str(machine.process.pid), str(machine.status()["store_pid"])}
    assert machine.stop() == 0

    assert {pid for pid, *_ in recorded()} >= watched
    own = {("127.0.0.1", machine.port), ("127.0.0.1", machine.store_port)}
    assert reached(recorded()) == own
    assert {host for _, kind, host, _ in recorded() if kind == "name"} <= {"127.0.0.1", "localhost"}

    team = ("127.0.0.1", free_port())
    machine.env["TMA1_TEAM_URL"] = "http://{}:{}".format(*team)
    machine.start()
    wait_until(lambda: team in reached(recorded()), "a connection to the team")
    assert reached(recorded()) == own | {team}
