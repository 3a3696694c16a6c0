"""Run one node's callbacks from a wait set that is kept between waits.

rclpy's executors build a wait set, a timer and a task for every callback, in Python. That was most
of what a light node did, and on two cores it broke the targets for latency and CPU.
"""

import contextlib
from collections.abc import Callable
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.task import Task
from rclpy.waitable import NumberOfEntities

from lapsim_ros.runtime.ros.waiting import PolledGroup, waiting_messages


class Executor:
    """Runs a node's plain callbacks on the calling thread. It knows no coroutines."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._entities: tuple[list[Any], ...] = ()
        self._wait_set: Any = None

    def spin_once(self, timeout: float) -> None:
        """Wait up to `timeout` seconds for work, and run every callback that is then ready."""
        node = self._node
        entities = (
            [
                each
                for each in node.subscriptions
                if not isinstance(each.callback_group, PolledGroup)
            ],
            *map(list, (node.timers, node.clients, node.services, node.waitables)),
        )
        if entities != self._entities:
            self._entities, self._wait_set = entities, self._make_wait_set(*entities)
        subscriptions, timers, clients, services, waitables = entities
        wait_set = self._wait_set
        # Messages go first, so that a timer works on the newest.
        kinds: list[tuple[str, list[Any], Callable[[Any], None]]] = [
            ("subscription", subscriptions, _receive),
            ("timer", timers, _tick),
            ("client", clients, _take_reply),
            ("service", services, _answer),
        ]
        wait_set.clear_entities()
        for kind, members, _ in kinds:
            add = getattr(wait_set, f"add_{kind}")
            for member in members:
                add(member.handle)
        for waitable in waitables:
            waitable.add_to_wait_set(wait_set)
        wait_set.wait(round(timeout * 1e9))

        work: list[tuple[Callable[[Any], None], Any]] = [
            (_notify, each) for each in waitables if each.is_ready(wait_set)
        ]
        for kind, members, run in kinds:
            if ready := wait_set.get_ready_entities(kind):
                work += [(run, each) for each in members if each.handle.pointer in ready]
        for run, entity in work:
            with contextlib.suppress(InvalidHandle):  # an earlier callback has destroyed it
                run(entity)

    def _make_wait_set(
        self,
        subscriptions: list[Any],
        timers: list[Any],
        clients: list[Any],
        services: list[Any],
        waitables: list[Any],
    ) -> Any:
        count = NumberOfEntities(len(subscriptions), 0, len(timers), len(clients), len(services))
        for waitable in waitables:
            count += waitable.get_num_entities()
        return rclpy_implementation.WaitSet(
            count.num_subscriptions,
            count.num_guard_conditions,
            count.num_timers,
            count.num_clients,
            count.num_services,
            count.num_events,
            self._node.context.handle,
        )


def _receive(subscription: Any) -> None:
    for message, _ in waiting_messages(subscription, most=1):
        subscription.callback(message)


def _tick(timer: Any) -> None:
    with timer.handle:
        timer.handle.call_timer()
    timer.callback()


def _take_reply(client: Any) -> None:
    with client.handle:
        header, response = client.handle.take_response(client.srv_type.Response)
    if header is None:
        return
    try:
        future = client.get_pending_request(header.request_id.sequence_number)
    except KeyError:  # a second server has answered too
        return
    future.set_result(response)


def _answer(service: Any) -> None:
    with service.handle:
        request, header = service.handle.service_take_request(service.srv_type.Request)
    if header is not None:
        service.send_response(service.callback(request, service.srv_type.Response()), header)


def _notify(waitable: Any) -> None:
    """Pass on an event of the middleware, such as a publisher with an incompatible QoS."""
    Task(waitable.execute, (waitable.take_data(),))()
