// The browser's way in, and the devices that are paired.

import "./devices.css";
import { type JSX, type SubmitEvent, useEffect, useState } from "react";
import { call, type Device, type Pairing, type WebSettings, type WebStatus } from "../backend";
import { IN_BROWSER } from "../backend/platform";
import { Banner } from "../controls/Banner";
import { CopyButton } from "../controls/CopyButton";
import { timestamp, visible } from "../controls/format";
import { ask } from "../controls/Question";
import { useAttempt } from "../controls/useAttempt";
import { useNow } from "../controls/useNow";
import { whileWanted } from "../controls/whileWanted";
import { TextField } from "./fields";
import { FailureBanner, PageFrame } from "./parts";

const LOOK_EVERY_MS = 1500;
const FIELDS: { name: keyof WebSettings; label: string; placeholder: string; hint?: string }[] = [
  {
    name: "listen",
    label: "Listen on",
    placeholder: "127.0.0.1:7421",
    hint: "Beyond loopback, a certificate is needed.",
  },
  {
    name: "url",
    label: "Address",
    placeholder: "https://desk.example.ts.net",
    hint: "That of a proxy such as tailscale serve, or the certificate's name.",
  },
  { name: "certificate", label: "Certificate", placeholder: "~/certs/desk.crt" },
  { name: "key", label: "Its key", placeholder: "~/certs/desk.key" },
];

export function DevicesPage(): JSX.Element {
  const [status, setStatus] = useState<WebStatus>();
  const [offer, setOffer] = useState<{ pairing: Pairing; known: string[] }>();
  const { busy, error, attempt } = useAttempt();
  const now = useNow(LOOK_EVERY_MS);
  useEffect(() => whileWanted(call("web_status", {}), setStatus), [now]);
  const refresh = (): Promise<void> => call("web_status", {}).then(setStatus);
  const turnOn = (settings?: WebSettings): Promise<void> =>
    attempt(async () => {
      setOffer({ pairing: await call("web_on", { settings }), known: status?.devices.map(({ id }) => id) ?? [] });
      await refresh();
    });
  const turnOff = (): Promise<void> =>
    call("web_off", {})
      .then(() => setOffer(undefined))
      .then(refresh);
  const askToTurnOff = (): void =>
    ask({
      title: "Turn browsers off?",
      body: "This page is cut off too, until they are turned on from your computer.",
      action: "Turn off",
      danger: true,
      run: async () => void turnOff(),
    });
  const isUsed = status?.devices.some(({ id }) => !offer?.known.includes(id));
  const pairing = offer && status?.url && !isUsed && offer.pairing.expiresAt > now ? offer.pairing : undefined;

  return (
    <PageFrame title="Devices">
      {status && (
        <div className="stack">
          <p className="muted">
            Follow and answer your threads from a browser or a phone. Whoever is paired can run commands as you.
          </p>
          <div className="row wrap">
            <p className="spacer web-state" data-testid="web-state">
              {status.url ? (
                <>
                  On at <code>{status.url}</code>
                </>
              ) : (
                "Browsers cannot connect now."
              )}
            </p>
            {status.url && (
              <button type="button" className="button" onClick={IN_BROWSER ? askToTurnOff : () => attempt(turnOff)}>
                Turn off
              </button>
            )}
            <button
              type="button"
              className="button primary"
              data-testid="pair"
              disabled={busy}
              onClick={() => turnOn()}
            >
              {status.url ? "Pair a device" : "Turn on and pair"}
            </button>
          </div>
          {status.problem && <Banner level="error" text={status.problem} />}
          {error && <FailureBanner message={error} />}
          {pairing && <PairingLink {...pairing} />}
          <ul className="settings-list">
            {status.devices.map((device) => (
              <DeviceItem key={device.id} device={device} onRevoked={refresh} />
            ))}
          </ul>
          {!IN_BROWSER && <Reach stored={status.settings} onSave={turnOn} />}
        </div>
      )}
    </PageFrame>
  );
}

function PairingLink({ link, qr }: Pairing): JSX.Element {
  return (
    <div className="pairing-link">
      <img src={`data:image/svg+xml,${encodeURIComponent(qr)}`} width={168} height={168} alt="QR code of the link" />
      <div className="stack">
        <p>Scan the code, or open the link. It works once, within 10 minutes.</p>
        <div className="row">
          <code data-testid="pairing-link">{link}</code>
          <CopyButton text={link} label="Copy the link" />
        </div>
        {link.startsWith("http:") && (
          <p className="muted small">
            This address works on Tiller's own machine alone. A phone needs a proxy or a certificate.
          </p>
        )}
      </div>
    </div>
  );
}

function DeviceItem({ device, onRevoked }: { device: Device; onRevoked: () => Promise<void> }): JSX.Element {
  const name = visible(device.name);
  return (
    <li data-testid="device">
      <div className="row device">
        <div className="spacer">
          <strong>{name}</strong>
          <p className="muted small">
            Paired {timestamp(device.pairedAt)} · last connected {timestamp(device.seenAt)}
          </p>
        </div>
        <button
          type="button"
          className="button"
          aria-label={`Revoke ${name}`}
          onClick={() => call("web_revoke", { id: device.id }).then(onRevoked)}
        >
          Revoke
        </button>
      </div>
    </li>
  );
}

function Reach({ stored, onSave }: { stored: WebSettings; onSave: (settings: WebSettings) => void }): JSX.Element {
  const [typed, setTyped] = useState<WebSettings>({});
  const settings = { ...stored, ...typed };
  function save(event: SubmitEvent): void {
    event.preventDefault();
    onSave(Object.fromEntries(FIELDS.map(({ name }) => [name, settings[name]?.trim() || null])));
  }
  return (
    <details className="reach">
      <summary>Reach Tiller from a phone or another computer</summary>
      <form className="stack" onSubmit={save}>
        {FIELDS.map(({ name, ...field }) => (
          <TextField
            key={name}
            name={name}
            {...field}
            value={settings[name] ?? ""}
            onChange={(text) => setTyped({ ...typed, [name]: text })}
          />
        ))}
        <div className="row end">
          <button type="submit" className="button">
            Apply and pair
          </button>
        </div>
      </form>
    </details>
  );
}
