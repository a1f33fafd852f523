"""A Harbor environment that needs no Docker: a scratch folder, in which bubblewrap runs each command."""

import asyncio
import json
import os
import shutil
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd"]


class LocalEnvironment(BaseEnvironment):
    @staticmethod
    def type() -> str:
        return "local"

    def _validate_definition(self) -> None:
        pass

    def _path(self, path: str) -> Path:
        return Path(os.environ["DISKS"], self.session_id, str(path).lstrip("/"))

    async def start(self, force_build: bool) -> None:
        for folder in ("tmp", "root", "logs/agent", "logs/verifier", "logs/artifacts"):
            self._path(folder).mkdir(parents=True)
        shutil.copytree(self.environment_dir, self._path("app"))

    async def stop(self, delete: bool) -> None:
        shutil.rmtree(self._path("/"))

    async def upload_file(self, source_path, target_path) -> None:
        shutil.copy(source_path, self._path(target_path))

    async def upload_dir(self, source_dir, target_dir) -> None:
        shutil.copytree(source_dir, self._path(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path) -> None:
        shutil.copy(self._path(source_path), target_path)

    async def download_dir(self, source_dir, target_dir) -> None:
        shutil.copytree(self._path(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None) -> ExecResult:
        node = Path(shutil.which("node")).resolve()
        variables = {"PATH": f"{node.parent}:/usr/bin:/bin", "HOME": "/root", **(self._merge_env(env) or {})}
        with open(Path(os.environ["DISKS"], "commands.jsonl"), "a") as record:
            print(json.dumps([command, variables]), file=record)
        mounts = [word for path in [*SYSTEM, node] for word in ("--ro-bind-try", path, path)]
        # As in Docker, a command that Harbor has stopped waiting for goes on.
        process = await asyncio.create_subprocess_exec(
            *("bwrap", "--bind", self._path("/"), "/", *mounts, "--dev", "/dev", "--proc", "/proc"),
            *("--chdir", cwd or "/app", "bash", "-c", command),
            env=variables,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        stdout, stderr = await asyncio.wait_for(process.communicate(), timeout_sec)
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)
