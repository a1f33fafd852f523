"""Lets Harbor run Reins. See docs/harbor.md."""

import asyncio
import json
import shlex
from pathlib import Path

from harbor.agents.agent_auth_resolution import ModelConnectionSpec, ProviderAccess
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent, with_prompt_template
from harbor.agents.installed.node_install import nvm_node_install_snippet
from harbor.agents.options import InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.model_api_format import ModelApiFormat
from pydantic import Field, FilePath

HOME = "/installed-agent/reins"
REINS = f"{HOME}/node {HOME}/package/dist/cli.js"
STREAM = "reins.jsonl"
TOKEN_KINDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")

# The task's container is the sandbox.
SETTINGS = {"sandbox": {"enabled": False}}

# Many tasks are graded on a server that is still up, and Reins ends what it has started.
NOTE = (
    "Nobody can answer questions. Your jobs end when you finish, so start a service that must stay up with: "
    "env -u REINS_COMMAND setsid COMMAND </dev/null >/tmp/service.log 2>&1 &"
)

FIND_NODE = (
    "node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' && "
    f'ln -sf "$(node -p process.execPath)" {HOME}/node'
)
# nvm gets a home of its own, so that the task's shell and its Node stay as they are.
INSTALL_NODE = f"""
if command -v apk >/dev/null; then apk add --no-cache nodejs; else
  export HOME={HOME}; unset NVM_DIR XDG_CONFIG_HOME; {nvm_node_install_snippet()}
fi && {FIND_NODE}"""


class ReinsOptions(InstalledAgentOptions):
    package: FilePath = Field(description="The file that `npm pack` wrote in a checkout of Reins.")
    max_turns: int | None = Field(default=None, gt=0, description="Stop after this many model calls.")
    max_budget_usd: float | None = Field(default=None, gt=0, description="Stop once a task has cost this much.")


class Reins(BaseInstalledAgent):
    capabilities = AgentCapabilities(base_url=True, native_web_tools=True)
    options_model = ReinsOptions
    options: ReinsOptions

    MODEL_CONNECTION = ModelConnectionSpec(
        default_provider="anthropic",
        agent_provider_access=ProviderAccess(
            api_key_candidate_names=["ANTHROPIC_API_KEY"],
            base_url_candidate_names=["ANTHROPIC_BASE_URL"],
        ),
        api_key_destination_names={"default": "ANTHROPIC_API_KEY"},
        base_url_destination_names={"default": "ANTHROPIC_BASE_URL"},
        supported_api_formats=[ModelApiFormat.ANTHROPIC_MESSAGES],
        default_api_format_by_provider={"default": ModelApiFormat.ANTHROPIC_MESSAGES},
    )

    @staticmethod
    def name() -> str:
        return "reins"

    def get_version_command(self) -> str:
        return f"{REINS} --version"

    async def install(self, environment: BaseEnvironment) -> None:
        await self.ensure_system_dependencies(environment, ("bash", "tar"))
        owner = shlex.quote(str(environment.default_user or "root"))
        await self.exec_as_root(environment, f"mkdir -p {HOME}/home && chown -R {owner} {HOME} && chmod 700 {HOME}")
        if (await environment.exec(FIND_NODE)).return_code:
            await self.ensure_system_dependencies(environment, ("curl", "ca_certificates"))
            await self.exec_as_root(environment, INSTALL_NODE)
        await self._upload_agent_owned_file(environment, Path(self.options.package), f"{HOME}/reins.tgz")
        await self.exec_as_agent(environment, f"tar -xzf {HOME}/reins.tgz -C {HOME} && {REINS} --version")
        # A package holds the ripgrep of the platform that packed it.
        if (await environment.exec(f"{HOME}/package/dist/vendor/linux-*/rg --version")).return_code:
            await self.ensure_system_dependencies(environment, ("ripgrep",))
        await self._put(environment, "home/settings.json", json.dumps(SETTINGS))

    @with_prompt_template
    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        connection = self.model_connection
        variables = {"ANTHROPIC_API_KEY": connection.api_key, "ANTHROPIC_BASE_URL": connection.execution_base_url}
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items() if value)
        # As files, since back ends put a command's variables on a command line, and limit its length.
        await self._put(environment, "connection", exports)
        await self._put(environment, "instruction", instruction)
        logs = shlex.quote(str(self.environment_logs_dir))
        command = (
            f". {HOME}/connection; rm {HOME}/connection; mkdir -p {logs}; "
            f"REINS_HOME={HOME}/home {REINS} {shlex.join(self._arguments())} "
            f"<{HOME}/instruction >{logs}/{STREAM} 2>{logs}/reins.txt & "
            f"echo $! >{HOME}/pid; wait $! || {{ code=$?; tail -n 3 {logs}/reins.txt >&2; exit $code; }}"
        )
        try:
            await self.exec_as_agent(environment, command)
        except asyncio.CancelledError:
            # At Harbor's deadline Reins would otherwise work on, and spend, while the task is graded.
            await environment.exec(
                f"pid=$(cat {HOME}/pid); kill $pid; "
                "for _ in 1 2 3 4 5; do kill -0 $pid || exit 0; sleep 1; done; kill -9 $pid",
                timeout_sec=30,
            )
            raise

    def populate_context_post_run(self, context: AgentContext) -> None:
        entries = list(self._entries())
        result = next((entry for entry in reversed(entries) if entry.get("type") == "result" and "usage" in entry), None)
        # A run that was killed has no total, and so no cost, but each finished model call has its tokens.
        calls = [entry.get("reply", entry) for entry in entries if entry.get("type") in ("reply", "aside")]
        usages = [each["usage"] for each in ([result] if result else calls)]
        if not usages:
            return
        fresh, written, read, output = (sum(usage.get(kind) or 0 for usage in usages) for kind in TOKEN_KINDS)
        context.n_input_tokens = fresh + written + read
        context.n_cache_tokens = read
        context.n_output_tokens = output
        context.cost_usd = result["total_cost_usd"] if result else None

    def _arguments(self) -> list[str]:
        flags = {
            "--model": self._parsed_model_name,
            "--permission-mode": "bypassPermissions",
            "--output-format": "stream-json",
            "--append-system-prompt": NOTE,
            "--max-turns": self.options.max_turns,
            "--max-budget-usd": self.options.max_budget_usd,
            "--disallowedTools": "WebFetch,WebSearch" if self.options.disable_web_search else None,
        }
        return ["-p", *(f"{flag}={value}" for flag, value in flags.items() if value is not None)]

    async def _put(self, environment: BaseEnvironment, name: str, content: str) -> None:
        await self._upload_config_text(environment, content=content, remote_path=f"{HOME}/{name}", filename="upload")

    def _entries(self):
        path = self.logs_dir / STREAM
        for line in path.read_bytes().splitlines() if path.is_file() else []:
            try:
                entry = json.loads(line)
            except ValueError:
                continue  # A kill can cut the last line.
            if isinstance(entry, dict):
                yield entry
