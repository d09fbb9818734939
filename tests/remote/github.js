// A stand-in for GitHub on loopback, for the real gh. The repository behind it is a bare one beside the project.

import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { sh } from "../support/git.js";

/** gh speaks plain HTTP to this one host. */
const HOST = "github.localhost";
export const SITE = `http://${HOST}/acme/shop`;
const REPOSITORY = {
  id: "R1",
  name: "shop",
  owner: { login: "acme" },
  viewerPermission: "WRITE",
  defaultBranchRef: { name: "main" },
};

export const failedJob = (name, job) => ({
  __typename: "CheckRun",
  name,
  status: "COMPLETED",
  conclusion: "FAILURE",
  detailsUrl: `${SITE}/actions/runs/1/job/${job}`,
});

export class GitHub {
  /** As `createPullRequest` was given them, with a `state`. */
  pulls = [];
  checks = [];
  reviews = [];
  lineComments = [];
  logs = {};
  requests = 0;

  /** Makes it the `origin` of the project, which must have a commit on `main`. */
  static async start(box) {
    const github = Object.assign(new GitHub(), { box, bare: join(box.out, "shop.git") });
    const answer = (request, response) => github.#answer(request, response);
    const socket = join(box.out, "github.sock");
    const servers = [createServer(answer).listen(socket), createServer(answer).listen(0, "127.0.0.1")];
    await Promise.all(servers.map((server) => once(server, "listening")));
    box.stops.push(() => {
      for (const server of servers) server.close().closeAllConnections();
    });
    box.write(`${box.home}/.config/gh/config.yml`, `version: "1"\nhttp_unix_socket: ${socket}\n`);
    box.write(`${box.home}/.config/gh/hosts.yml`, `${HOST}:\n  user: me\n  oauth_token: dummy\n`);
    sh(
      box,
      `gh --version; git init -q --bare ${github.bare}; git remote add origin ${SITE}.git
       git config remote.origin.pushurl ${github.bare}; git config http.proxy http://127.0.0.1:${servers[1].address().port}
       git push -qu origin main`,
    );
    return github;
  }

  async #answer(request, response) {
    const path = new URL(request.url, SITE).pathname;
    const send = (body, type = "application/json") => response.writeHead(200, { "content-type": type }).end(body);
    const file = /^\/acme\/shop\.git\/(.*)/.exec(path)?.[1];
    if (file === "info/refs") sh(this.box, "git update-server-info", this.bare);
    if (file && existsSync(join(this.bare, file))) return send(readFileSync(join(this.bare, file)), "text/plain");
    if (!file) this.requests += 1;
    const job = /^\/repos\/acme\/shop\/actions\/jobs\/(\d+)\/logs$/.exec(path)?.[1];
    if (job) return response.writeHead(302, { location: `http://${HOST}/stored/${job}` }).end();
    if (path.startsWith("/stored/")) return send(this.logs[path.slice("/stored/".length)], "text/plain");
    if (/^\/repos\/acme\/shop\/pulls\/\d+\/comments$/.test(path)) return send(JSON.stringify(this.lineComments));
    if (path === "/graphql") return send(JSON.stringify({ data: this.#query(JSON.parse(await text(request))) }));
    response.writeHead(404).end();
  }

  #query({ query, variables }) {
    if (query.includes("createPullRequest")) {
      this.pulls.push({ ...variables.input, state: "OPEN" });
      return { createPullRequest: { pullRequest: { id: "P", url: `${SITE}/pull/${this.pulls.length}` } } };
    }
    if (!query.includes("pullRequests(")) return { repository: REPOSITORY, repo_000: REPOSITORY };
    const isMeant = (pull) =>
      pull.headRefName === variables.headRefName && (variables.states?.includes(pull.state) ?? true);
    const nodes = this.pulls.flatMap((pull, index) => (isMeant(pull) ? [this.#node(pull, index + 1)] : []));
    return { repository: { pullRequests: { nodes }, defaultBranchRef: REPOSITORY.defaultBranchRef } };
  }

  #node({ title, state, draft, headRefName, baseRefName }, number) {
    return {
      ...{ id: "P", number, url: `${SITE}/pull/${number}`, title, state, isDraft: draft, headRefName, baseRefName },
      headRepositoryOwner: REPOSITORY.owner,
      reviewDecision: this.reviews.at(-1)?.state,
      reviews: { nodes: this.reviews },
      comments: { nodes: [] },
      statusCheckRollup: { nodes: [{ commit: { statusCheckRollup: { contexts: { nodes: this.checks } } } }] },
    };
  }
}
