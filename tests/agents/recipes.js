// Points a real agent at the scripted model, with telemetry and update checks off.
// None of these sets a permission: making the agent ask is Tiller's job.

import { once } from "node:events";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { programsOf } from "../../scripts/agents.mjs";

const QUIET = { general: { enableAutoUpdate: false }, privacy: { usageStatisticsEnabled: false } };

const RECIPES = {
  gemini: (model) => ({
    files: { ".gemini/settings.json": { ...QUIET, security: { auth: { selectedType: "gemini-api-key" } } } },
    env: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: model, GEMINI_CLI_TRUST_WORKSPACE: "true" },
  }),
  opencode: (model) => ({
    files: {
      ".config/opencode/opencode.json": {
        model: "local/scripted",
        enabled_providers: ["local"],
        autoupdate: false,
        share: "disabled",
        provider: {
          local: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${model}/v1`, apiKey: "dummy" },
            models: {
              scripted: {
                limit: { context: 200000, output: 8000 },
                modalities: { input: ["text", "image"], output: ["text"] },
              },
              second: {},
            },
          },
        },
      },
    },
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    },
  }),
  qwen: (model) => ({
    files: {
      ".qwen/settings.json": {
        ...QUIET,
        security: { auth: { selectedType: "openai" } },
        model: { generationConfig: { modalities: { image: true } } },
        tools: { todoWrite: { enabled: true } },
        memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
        ui: { enableFollowupSuggestions: false },
      },
    },
    env: { OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${model}/v1`, OPENAI_MODEL: "scripted" },
  }),
  claude: (model) => ({
    env: {
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: model,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
      CLAUDE_CODE_ENABLE_TODO_TOOLS: "1",
      CLAUDE_CODE_ENABLE_TASKS: "0",
      ENABLE_TOOL_SEARCH: "false",
    },
  }),
  codex: (model) => ({
    files: {
      ".codex/config.toml": `model = "gpt-5.5"
model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
tools.update_plan.enabled = true
[model_providers.local]
name = "local"
base_url = "${model}/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
`,
    },
    env: { SCRIPTED_API_KEY: "dummy", NO_BROWSER: "1" },
  }),
  copilot: (model) => ({
    env: {
      COPILOT_PROVIDER_BASE_URL: `${model}/v1`,
      COPILOT_PROVIDER_API_KEY: "dummy",
      COPILOT_MODEL: "scripted",
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
    },
  }),
  vibe: (model) => ({
    files: {
      ".vibe/config.toml": `active_model = "scripted"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false
experiments.enable = false
providers = [{ name = "local", api_base = "${model}/v1", api_key_env_var = "SCRIPTED_API_KEY" }]
models = [
  { name = "scripted", provider = "local", alias = "scripted", supports_images = true },
  { name = "second", provider = "local", alias = "second" },
]
`,
    },
    env: { SCRIPTED_API_KEY: "dummy" },
  }),
  // It passes images only to a model that it knows to take them.
  "fast-agent": (model) => ({
    env: { FAST_AGENT_MODEL: "generic.gpt-4.1", GENERIC_BASE_URL: `${model}/v1`, GENERIC_API_KEY: "dummy" },
  }),
};

/** Further releases of an agent, which Tiller finds under the same id. */
const RELEASE_OF = { opencode2: "opencode" };

export const AGENTS = [...Object.keys(RECIPES), ...Object.keys(RELEASE_OF)];

export const modelOf = (id) => `acp:${RELEASE_OF[id] ?? id}`;

/** Returns its address. What it is sent goes to `model.jsonl` beside the project. */
export async function startScriptedModel(box) {
  const args = [join(import.meta.dirname, "scripted-model.mjs"), "--port", "0", "--log", box.path("../model.jsonl")];
  const [address] = await once(createInterface(box.spawn(process.execPath, args).stdout), "line");
  return address;
}

/** Puts the agent on the sandbox's PATH, where Tiller finds it as it would on a user's machine. */
export async function install(box, id) {
  if (Object.keys(networkInterfaces()).join() !== "lo") {
    throw new Error("Real agents run only with loopback alone. Use `npm test -- window` or `npm run test:agents`.");
  }
  const { files = {}, env } = RECIPES[RELEASE_OF[id] ?? id](await startScriptedModel(box));
  for (const [path, content] of Object.entries(files)) {
    box.write(join(box.home, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  const folders = [id, "node"].map(programsOf);
  Object.assign(box.env, env, { PATH: [...folders, box.env.PATH].join(":") });
  return box;
}
