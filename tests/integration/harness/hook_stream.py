"""Hooks that keep coming while something else happens."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

INTERVAL = 0.05


@contextmanager
def hook_stream(send, session):
    """Calls send(event) until the block ends, and once more. Gives the list of those sent."""
    sent, is_done = [], threading.Event()

    def send_one():
        event = {"hook_event_name": "Notification", "session_id": session}
        send({**event, "message": f"number {len(sent)}"})
        sent.append(event)

    def send_all():
        while not is_done.wait(INTERVAL):
            send_one()
        send_one()

    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send_all)
        try:
            yield sent
        finally:
            is_done.set()
        sending.result()
