"""This module drives a user's Python strategy from a worker, through hosts. Nothing that a host sends is trusted."""

import ctypes
import functools
import json
import marshal
import os
import re
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rummysim.bot_api.endings import show_ending
from rummysim.bot_api.interpreted.cached_series import words_of
from rummysim.bot_api.interpreted.decisions import Request, begin_decision, end_decision
from rummysim.bot_api.interpreted.host_channel import ANSWER, DATA, HAND_ENDED, MOVE, Channel, ask_host
from rummysim.bots.compiled.machine_code import partly_greedy_seat
from rummysim.bots.definition import Description
from rummysim.bots.failures import CRASH, EXCEPTION, EXIT, ILLEGAL, StrategyFailedError, how_it_ended
from rummysim.bots.hosts import messages
from rummysim.bots.hosts.messages import HEADER
from rummysim.bots.parameters import declare
from rummysim.bots.players import Player, play_as_greedy, refused
from rummysim.bots.sources.source import Source
from rummysim.bots.supervisor import Supervisor
from rummysim.bots.workspace import Workspace
from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.values import Setting
from rummysim.engine.copies import BEFORE_HISTORY
from rummysim.engine.game_type import GameType
from rummysim.engine.kernels import kernel_address
from rummysim.engine.scoring import game_over
from rummysim.engine.state import Hand, Seat
from rummysim.jit.compiler.errors import NotCompilableError
from rummysim.jit.object_cache import digest
from rummysim.sandbox.processes import CAN_FORK

_LONGEST_REPLY = 2 * limits.OWN_FILES_MB * 2**20


def _may_observe(source: Source) -> bool:
    code = (content for name, content in source.files.items() if name.endswith(".py") or name == source.main)
    return any(re.search(rb"\b(observe|action_mask)\b", content) for content in code)


class Host:
    """A `Host` is one process that has loaded a user's strategy. It serves one game at a time."""

    def __init__(self, source: Source, game: GameType, supervisor: Supervisor, debugging: bool) -> None:
        with supervisor.untimed():
            self._supervisor, self._workspace = supervisor, Workspace(source, supervisor.rights)
            prepare = f"{__package__}.host:prepare" + "_for_a_policy" * _may_observe(source)
            self.process = self._workspace.start(supervisor.show, prepare=prepare, argument=game.engine)
        self._in_use = self._is_forked = False
        self.why_not_reused, self.scratch = "", os.fsencode(self._workspace.root)
        rights, main = supervisor.rights, self._workspace.place_of(source.home / source.main)
        search_path = [*rights.allowed, *(os.path.abspath(entry) for entry in sys.path if rights.trusted)]
        try:
            self.loaded = self._call("load", False, str(main), str(self._workspace.root), search_path, debugging)
        except BaseException:
            self.end()
            raise
        self._can_fork = CAN_FORK and not self._note_what_forks_would_share()

    def _note_what_forks_would_share(self) -> str:
        """Sets and returns `why_not_reused`, by looking in /proc for any state that the host's forks would share."""
        own, scratch = Path("/proc", str(self.process.pid)), str(self._workspace.root)
        with suppress(OSError):
            self.why_not_reused = "its process cannot be looked at"
            files = {os.readlink(path) for path in (own / "fd").iterdir()}
            files -= {f"pipe:[{number}]" for number in self.process.pipes}
            if len(os.listdir(own / "task")) > 1 or self._children():
                self.why_not_reused = "it starts a thread or a process as it loads"
            elif any(not name.startswith("/") for name in files):
                self.why_not_reused = "it opens a pipe or a socket as it loads"
            elif scratch in " ".join(files) + (own / "maps").read_text() or not self._workspace.is_untouched():
                self.why_not_reused = "it writes a file"
            else:
                self.why_not_reused = ""
        return self.why_not_reused

    def _children(self) -> list[str]:
        with open(f"/proc/{self.process.pid}/task/{self.process.pid}/children") as listed:
            return listed.read().split()

    def lost(self, status: int | None = None) -> StrategyFailedError:
        self.end()
        return self._supervisor.hang() or StrategyFailedError(CRASH, how_it_ended(self.process, status))

    def exchange(self, request: bytes | memoryview) -> tuple[int, int, int]:
        """Sends a request, and returns the header of the reply."""
        process, waiting = self.process, self._supervisor.waiting
        waiting[0] = process.pid
        try:
            process.write(request)
            return HEADER.unpack(process.output.read(HEADER.size))
        except Exception:
            raise self.lost() from None
        finally:
            waiting[0] = 0

    def reply(self, header: tuple[int, int, int], expected: str = "") -> Any:
        """Returns the result of the `expected` kind, or else an answer's header. Raises for any other reply."""
        while header[0] == DATA and header[1] <= _LONGEST_REPLY:
            self._supervisor.waiting[0] = self.process.pid
            try:
                kind, *content = messages.unpacked(messages.read_exactly(self.process.output, header[1]))
            except Exception:
                break
            finally:
                self._supervisor.waiting[0] = 0
            match kind, content:
                case "prompt", []:
                    header = self.exchange(messages.packed(self._supervisor.prompt()))
                case "failed", [str(how), str(reason), str(trace)] if how in (ILLEGAL, EXCEPTION, EXIT):
                    raise StrategyFailedError(how, *map(self._workspace.in_users_terms, (reason[:2000], trace[:9000])))
                case "refused", [str(reason)] if expected:
                    raise NotCompilableError(reason[:2000])
                case _, [result] if kind == expected != "":
                    return result
                case "ended", [int(status)]:
                    raise self.lost(status)
                case _:
                    break
        if header[0] == ANSWER and not expected:
            return header
        raise self.lost()

    def _call(self, name: str, forking: bool, *arguments: Any) -> Any:
        return self.reply(self.exchange(messages.packed(name, forking, *arguments)), "done")

    def begin(self, name: str, *arguments: Any) -> Any:
        """Calls the host's method `name`, with the strategy in the state that it had just after loading."""
        if self._in_use:
            self._call("reload", False)
        if self._can_fork:
            self._supervisor.share_core(self.process.pid)
        self._in_use, self._is_forked = True, self._can_fork
        return self._call(name, self._can_fork, *arguments)

    def finish(self) -> bool:
        """Ends the work that `begin` started. Returns False if any state remains, so that the host cannot be reused."""
        if self.process.status is not None or not self._is_forked:
            return self.process.status is None and not CAN_FORK
        self._in_use = self._is_forked = False
        self._supervisor.share_core(0)
        with suppress(StrategyFailedError, NotCompilableError, OSError):
            self.why_not_reused = "it leaves a process running"
            if len(forks := self._children()) == 1:
                os.kill(int(forks[0]), signal.SIGKILL)
                self.reply(self.exchange(b""), "ended")
                if not self._children():
                    self.why_not_reused = "" if self._workspace.is_untouched() else "it writes a file"
        return not self.why_not_reused

    def end(self) -> None:
        self._supervisor.share_core(0)
        self.process.end()
        self._workspace.delete()


class Hosts:
    """`Hosts` is the pool of one strategy's hosts: one for each game that it is playing, and the idle ones."""

    def __init__(self, source: Source, label: str, game: GameType, supervisor: Supervisor, debugging: bool) -> None:
        self._label, self.game, self.supervisor = label, game, supervisor
        self._new = lambda: Host(source, game, supervisor, debugging)
        self._idle = [self._new()]
        self.description = _description(self._idle[0].loaded)
        self.question = messages.HandMessage()
        self.request = Request(seen=ctypes.addressof(self.question.hand))

    def take(self) -> Host:
        return self._idle.pop() if self._idle else self._new()

    def warm_up(self) -> None:
        with self.supervisor.loading():
            self._idle.append(self.take())

    def give_back(self, host: Host, *, from_a_game: bool = True) -> None:
        if host.finish():
            self._idle.append(host)
            return
        if from_a_game and host.why_not_reused and host.process.status is None:
            self.supervisor.notice(
                f"{self._label} is loaded anew for each game, which is slower: {host.why_not_reused}."
            )
        host.end()

    @contextmanager
    def _one(self) -> Iterator[Host]:
        host = self.take()
        try:
            yield host
        finally:
            self.give_back(host, from_a_game=False)

    def try_values(self, values: Mapping[str, Setting]) -> None:
        """Raises StrategyFailedError if no `me` can be made with these parameter values."""
        with self.supervisor.loading(), self._one() as host:
            host.begin("prepare", dict(values), False)

    def _exported(self, values: Mapping[str, Setting]) -> tuple[Any, bytes, bytes]:
        with self.supervisor.loading(), self._one() as host:
            exported = host.begin("prepare", dict(values), True)
        with suppress(ValueError):
            if isinstance(exported, tuple) and len(exported) == 2:
                return exported, marshal.dumps(exported, 2), host.scratch
        raise NotCompilableError("its host does not describe it")

    def export(self, values: Mapping[str, Setting]) -> tuple[str, Any]:
        """Returns a digest of the strategy as plain data, and that data."""
        exported, content, _ = self._exported(values)
        return digest([content]), exported

    def loads_agree(self, values: Mapping[str, Setting]) -> bool:
        """Returns whether two hosts export the strategy alike, apart from the names of their scratch folders."""
        _, first, its_scratch = self._exported(values)
        self.close()
        _, second, scratch = self._exported(values)
        return first.replace(its_scratch, b"") == second.replace(scratch, b"")

    def close(self) -> None:
        """Ends the idle hosts to free their memory. New hosts start when they are needed."""
        while self._idle:
            self._idle.pop().end()


def _description(loaded: Any) -> Description:
    with suppress(ValueError, TypeError, AttributeError, InputError):
        about, parameters, remarks, decisions, games = loaded
        declared = {name: declare(name, given) for name, given in json.loads(parameters).items()}
        remarks, decisions, games = (tuple(map(str, names)) for names in (remarks, decisions, games))
        return Description(str(about), declared, remarks, decisions, games)
    raise StrategyFailedError(EXCEPTION, "could not be described")


@functools.cache
def _c_functions() -> list[Any]:
    library = ctypes.CDLL(None)
    return [ctypes.cast(library[name], ctypes.c_void_p).value for name in ("read", "write", "clock_gettime")]


class HostedPlayer(Player):
    """A `HostedPlayer` asks a host for its moves, and sends it only disguised hands. It takes the host on first use."""

    def __init__(self, hosts: Hosts, values: Mapping[str, Setting]) -> None:
        self._hosts, self._values, self._game = hosts, dict(values), hosts.game
        self._host: Host | None = None
        self._own = hosts.description.decisions
        self._asked = {phase for phase, name in self._game.asked_in.items() if name in self._own}
        self._question, self._request = hosts.question, hosts.request
        self._bytes, self._words = memoryview(self._question).cast("B"), words_of(self._question)
        self._seen, self._end_decision = self._question.hand, end_decision.of(self._game)
        self._now, self._channel = self._seen.now, Channel(self._request)

    def _start(self, hand: Hand) -> Host:
        with self._hosts.supervisor.loading():
            self._host, self.has_started = self._hosts.take(), True
            self._host.begin("start_game", self._values, hand.rng[hand.seat].state)
        return self._host

    def _ask(self, host: Host, kind: int) -> tuple[int, int, int]:
        self._words[0], self._words[1] = kind, (size := BEFORE_HISTORY + 8 * self._now.move_count)
        header = host.exchange(self._bytes[: HEADER.size + size])
        return header if header[0] == ANSWER else host.reply(header)

    def move(self, hand: Hand) -> None:
        if hand.phase not in self._asked:
            self.last_answer = play_as_greedy(hand, self._game)
            return
        host, request = self._host or self._start(hand), self._request
        request.real = ctypes.addressof(hand)
        begin_decision(request)
        self._play(hand, self._ask(host, MOVE))

    def _play(self, hand: Hand, reply: tuple[int, int, int]) -> None:
        _, self.last_answer, self._seen.rng[hand.seat].state = reply
        self._request.real, self._request.answer = ctypes.addressof(hand), self.last_answer
        if fault := self._end_decision(self._request):
            raise refused(hand, self.last_answer, fault)

    def seat(self) -> Seat | None:
        if not (self._host and CAN_FORK):
            return None
        channel, process = self._channel, self._host.process
        channel.read, channel.write, channel.clock_gettime = _c_functions()
        channel.pid, channel.input, channel.output = process.pid, process.input.fileno(), process.output.fileno()
        channel.waiting = ctypes.addressof(self._hosts.supervisor.waiting)
        seat = partly_greedy_seat(self._game, self._game.asked_in.values())
        for name in {self._game.asked_in[phase] for phase in self._asked}:
            setattr(seat, name, kernel_address(ask_host))
        seat.memory = ctypes.addressof(channel)
        return seat

    def take_refused(self, hand: Hand) -> None:
        assert self._host
        if self._channel.received != HEADER.size:
            raise self._host.lost()
        self._play(hand, self._host.reply(HEADER.unpack(self._channel.reply)))

    def seat_times(self) -> tuple[int, float, float]:
        return self._channel.moves, self._channel.total / 1e9, self._channel.longest / 1e9

    def hand_ended(self, hand: Hand) -> None:
        if "hand_ended" in self._own or ("game_ended" in self._own and game_over(hand)):
            host = self._host or self._start(hand)
            show_ending(self._seen, hand)
            self._ask(host, HAND_ENDED)

    def close(self) -> None:
        host, self._host = self._host, None
        if host:
            self._hosts.give_back(host)
