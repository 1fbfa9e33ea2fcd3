"""Save runs with all of their state, and load them to carry on.

The file is a NumPy .npz archive, which holds no pickle. Its entry `header` is JSON: the format's
name and version, the plan, and descriptions of the problem and the agent. The other entries are
the arrays of the runs, named `state.*` and `records.*`.
"""

import dataclasses
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any, cast

import numpy as np

from rlcourse.base.arguments import fits_in_memory
from rlcourse.base.files import replacing
from rlcourse.envs.adapters import as_problem
from rlcourse.training import format_1
from rlcourse.training.arrays import Arrays, Plan
from rlcourse.training.describing import describe, describe_agent
from rlcourse.training.origins import changes, check_features
from rlcourse.training.results import Runs, results_of
from rlcourse.training.resuming import restore
from rlcourse.training.trainer import Trainer, check_agent

FORMAT, VERSION = "rlcourse runs", 2


def save(runs: Runs, path: str | os.PathLike[str]) -> None:
    """Write `runs` to a file. If that is interrupted, an earlier file of that name is untouched."""
    if not isinstance(runs, Runs):
        raise TypeError(f"save takes what train returned, and then a path; not {runs!r}")
    path = Path(path)
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot save to {path}: there is no folder {path.parent}")
    if path.exists() and path.stat().st_size:
        try:
            _read(path)
        except ValueError as error:
            raise FileExistsError(f"{error}, so it is left alone: choose another name") from None
    header = {
        "format": FORMAT,
        "version": VERSION,
        "plan": dataclasses.asdict(runs.plan),
        "problem": describe(runs.problem),
        "agent": describe_agent(runs.program),
        "origin": runs.program.origin,
    }
    arrays: dict[str, Any] = {f"state.{name}": array for name, array in runs.state.items()}
    arrays |= {f"records.{name}": array for name, array in runs.records.items()}
    with replacing(path) as file:
        np.savez_compressed(file, header=json.dumps(header), **arrays)


def load(path: str | os.PathLike[str], problem: Any, agent: Any) -> Any:
    """The runs in a file, to look at or to pass to `train` as `resume`.

    The file holds no code, so give the problem and the agent that it was saved with.
    """
    header, state, records = _read(Path(path))
    problem, plan, old = as_problem(problem), header["plan"], header["version"] == 1
    check_agent(agent)
    _compare(path, "problem", header["problem"], describe(problem))
    if old:
        now = format_1.old_description(header["agent"], problem, agent)
        _compare(path, "agent", header["agent"], now)
        plan["defaults"] = format_1.old_defaults(header["agent"], problem, agent)
        plan["max_steps"] = format_1.old_limit(plan["max_steps"], problem)
    _compare(path, "agent", {"kind": header["agent"]["kind"]}, {"kind": type(agent).__name__})
    trainer = Trainer(problem, agent, Plan(**plan))
    if not old:
        _compare(path, "agent", header["agent"], describe_agent(trainer.program))
    origin = header.get("origin") or trainer.program.origin | {"agent": {}, "problem": {}}
    check_features(origin, trainer.program, f"cannot load {path}")
    for what in ("agent", "problem"):
        for change in changes(origin, trainer.program, what):
            raise ValueError(f"{path} was saved with another {what}: {change}")
    trainer.program.origin = origin
    try:
        arrays = format_1.upgrade(state, records, trainer) if old else (state, records)
        restore(trainer, *arrays, trainer.world)
    except (KeyError, ValueError) as error:
        raise ValueError(f"{path} does not fit this agent, or is damaged: {error}") from None
    return results_of(trainer)


def _compare(path: Any, what: str, saved: dict[str, Any], now: dict[str, Any]) -> None:
    for name in saved | ({"noise": None} if what == "problem" else {}):
        if now.get(name) != saved.get(name):
            raise ValueError(
                f"{path} was saved with another {what}: "
                f"its {name} is {saved.get(name)!r:.90}, and this one's is {now.get(name)!r:.90}"
            )


def _read(path: Path) -> tuple[dict[str, Any], Arrays, Arrays]:
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file) as archive:
                entries = cast(zipfile.ZipFile, archive.zip)
                size = sum(entry.file_size for entry in entries.infolist())
                fits_in_memory(f"the contents of {path}", size)
                if damaged := entries.testzip():
                    raise zipfile.BadZipFile(damaged)
                arrays = dict(archive)
            header = json.loads(str(arrays["header"]))
            name, version = header["format"], header["version"]
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            raise ValueError(f"{path} is damaged, cut short or not a file of runs") from error
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is not a file of saved runs: {error}") from error
    if name != FORMAT:
        raise ValueError(f"{path} is not a file of saved runs")
    if version not in (1, VERSION):
        raise ValueError(f"{path} has format version {version}; upgrade rlcourse to read it")
    state, records = (
        {key.removeprefix(part): array for key, array in arrays.items() if key.startswith(part)}
        for part in ("state.", "records.")
    )
    return header, state, records
