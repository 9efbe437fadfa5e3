// The user's OAuth grant. The emulator's server runs the flow, and this tab stores the token.

import { waitForCallback } from "../util/async";
import { Emitter } from "../util/emitter";
import { isScopeChallenge, ScopeError } from "./errors";
import { postJson, readEvents } from "./http";
import type { TrafficLog } from "./traffic";
import { isJsonObject, type JsonObject, parseJson } from "./types";

interface FlowEvent {
  request?: string;
  status?: number;
  function?: string;
  milliseconds?: number;
  authorizationUrl?: string;
  scopes?: string[];
  token?: string;
  error?: string;
}

export interface User {
  /** The token's issuer and subject, or a random ID if the token is opaque. */
  id: string;
  name?: string;
}

interface Grant {
  token?: string;
  user?: User;
  scopes: string[];
}

/** A flow that is waiting for the user to open `url`. */
interface PendingAuthorization {
  url: string;
  scopes: string[];
  isStepUp: boolean;
  cancel(): void;
}

/** Emits signOut when the user signs out, or when another user's token replaces theirs. */
export class OAuthSession extends Emitter<{ change: []; signOut: [] }> {
  grant: Grant;
  pending?: PendingAuthorization;
  #flow?: Promise<void>;
  readonly #storageKey: string;

  constructor(
    endpoint: string,
    private readonly traffic: TrafficLog,
  ) {
    super();
    this.#storageKey = `oriel.grant.v1 ${endpoint}`;
    this.grant = JSON.parse(sessionStorage.getItem(this.#storageKey) ?? '{"scopes":[]}');
  }

  get token(): string | undefined {
    return this.grant.token;
  }

  /** Resolves once a token is stored. Concurrent calls share one flow. */
  authenticate(challenge: string, signal?: AbortSignal): Promise<void> {
    const flow = this.#flow ?? this.#runFlow(challenge);
    this.#flow = flow;
    return waitForCallback(signal, (resolve, reject) => flow.then(resolve, reject));
  }

  signOut(): void {
    this.#storeGrant({ scopes: [] });
    this.emit("signOut");
  }

  async #runFlow(challenge: string): Promise<void> {
    const controller = new AbortController();
    let { scopes } = this.grant;
    try {
      const response = await postJson(
        "sign-in",
        { challenge, scopes },
        { signal: controller.signal },
      );
      for await (const event of readEvents<FlowEvent>(response)) {
        if (event.error?.includes("access_denied") && isScopeChallenge(challenge))
          throw new ScopeError(challenge);
        if (event.error)
          throw new Error(
            `The server requires authentication, and the OAuth flow failed: ${event.error}. If it accepts a static token, pass --header "Authorization: Bearer …".`,
          );
        if (event.token) return this.#acceptToken(event.token, scopes);
        if (event.request) {
          const entry = this.traffic.add("host → server", {
            method: "OAuth",
            params: { uri: event.request },
          });
          entry.setHttpStatus(event.status ?? 502, event.function ?? null);
          entry.end(undefined, event.milliseconds);
          continue;
        }
        scopes = event.scopes ?? [];
        const url = new URL(event.authorizationUrl ?? "");
        if (this.grant.user?.name) url.searchParams.set("login_hint", this.grant.user.name);
        this.pending = {
          url: url.href,
          scopes,
          isStepUp: isScopeChallenge(challenge),
          cancel: () => controller.abort(new Error("The sign-in was cancelled.")),
        };
        this.emit("change");
      }
      throw new Error("The emulator stopped during the OAuth flow.");
    } finally {
      this.#flow = undefined;
      this.pending = undefined;
      this.emit("change");
    }
  }

  /** Throws if the token is another user's, so that the waiting requests are not sent as them. */
  #acceptToken(token: string, requestedScopes: string[]): void {
    const previousUser = this.grant.user;
    const claims = decodeClaims(token);
    const name = claims.preferred_username ?? claims.email ?? claims.username ?? claims.sub;
    const user = claims.sub
      ? { id: `${claims.iss} ${claims.sub}`, name: String(name) }
      : (previousUser ?? { id: crypto.randomUUID() });
    const scopes =
      typeof claims.scope === "string" ? claims.scope.split(" ").filter(Boolean) : requestedScopes;
    this.#storeGrant({ token, user, scopes });
    if (!previousUser || previousUser.id === user.id) return;
    // The reconnection must start a flow of its own, if it needs one.
    this.#flow = undefined;
    this.emit("signOut");
    throw new Error(`${user.name} signed in, and the request was made by ${previousUser.name}.`);
  }

  #storeGrant(grant: Grant): void {
    this.grant = grant;
    sessionStorage.setItem(this.#storageKey, JSON.stringify(grant));
    this.emit("change");
  }
}

/** Returns the claims of a JWT without verifying it, or no claims if the token is opaque. */
function decodeClaims(token: string): JsonObject {
  try {
    const payload = Uint8Array.fromBase64(token.split(".")[1] ?? "", { alphabet: "base64url" });
    return [parseJson(new TextDecoder().decode(payload))].find(isJsonObject) ?? {};
  } catch {
    return {};
  }
}
