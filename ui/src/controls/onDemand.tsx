import { type ComponentType, type JSX, useEffect, useState } from "react";
import { call } from "../backend";
import { IN_BROWSER } from "../backend/platform";

/** A browser never asks again for a script that it once failed to get. A call waits until the link is up. */
async function reachable(): Promise<void> {
  if (IN_BROWSER) await call("service_status", {});
}

/** A component whose code loads when it is first shown. React's `lazy` would keep it back for up to 300 ms more. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  let loaded: ComponentType<Props> | undefined;
  return function OnDemand(props: Props): JSX.Element | null {
    const [Loaded, setLoaded] = useState(() => loaded);
    useEffect(() => {
      if (!Loaded)
        void reachable()
          .then(load)
          .then((component) => setLoaded(() => (loaded = component)));
    }, [Loaded]);
    return Loaded ? <Loaded {...props} /> : null;
  };
}
